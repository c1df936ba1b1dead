# Read-only access to one SQLite database.
server:
  name: database
  title: SQLite reader
  version: 1.0.0
  instructions: Read database://schema before you write a query.

policy:
  timeout: 5s
  # rusqlite blocks.
  blocking: true

schemas:
  Rows:
    type: object
    required: [columns, rows, truncated]
    properties:
      columns: { type: array, items: { type: string } }
      rows: { type: array, items: { type: array, items: { $ref: "#/schemas/Cell" } } }
      truncated: { type: boolean, description: Whether there were more rows than the limit. }
  Cell:
    type: [integer, number, string, "null"]
    description: A blob is given as its size.
  TableName:
    type: string
    minLength: 1
    maxLength: 128
    description: A table's name, as the schema spells it.

tools:
  - name: query
    title: Run a query
    description: >-
      Run one SQLite SELECT statement and return its rows.
      Cannot change data or the schema, attach other files or set pragmas.
    annotations: { readOnlyHint: true, openWorldHint: false }
    inputSchema:
      type: object
      required: [sql]
      properties:
        sql: { type: string, minLength: 1, maxLength: 10000, description: "One statement, with ? for each parameter." }
        parameters:
          type: array
          maxItems: 100
          items: { $ref: "#/schemas/Cell" }
          default: []
          description: A value for each ? in the statement.
        limit: { type: integer, minimum: 1, maximum: 1000, default: 100, description: The most rows to return. }
    outputSchema: { $ref: "#/schemas/Rows" }
    examples:
      - arguments: { sql: "SELECT name FROM planets WHERE moons = ?", parameters: [1] }
        result: { columns: [name], rows: [[Earth]], truncated: false }

resources:
  - uri: database://schema
    name: schema
    description: The statements that create every table, view and index.
    mimeType: application/sql

resourceTemplates:
  - uriTemplate: "database://tables/{table}/sample{?rows}"
    name: table_sample
    description: The first rows of one table.
    mimeType: application/json
    complete: true
    variables:
      table: { $ref: "#/schemas/TableName" }
      rows: { type: integer, minimum: 1, maximum: 50, default: 5 }

prompts:
  - name: explore_table
    title: Explore a table
    description: Find out what one table holds, and what is odd in it.
    arguments:
      - { name: table, description: The table's name., required: true, schema: { $ref: "#/schemas/TableName" } }
    messages:
      - resource: database://schema
      - resource: "database://tables/{{ table }}/sample"
      - text: "Describe what {{ table }} holds. Then query it for gaps, duplicates and outliers."
