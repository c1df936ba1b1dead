# yaml-language-server: $schema=mcpgen.schema.json
# The benchmark workload. The handler returns `limit` incidents: id INC-00000, INC-00001, ...,
# title = query, severity = the argument or sev3. Every guard stays on; only the rate is out of reach.
server: { name: bench, version: 1.0.0 }
policy: { rateLimit: 10000000/second }
schemas:
  Severity: { type: string, enum: [sev1, sev2, sev3] }
tools:
  - name: search_incidents
    description: Return made-up incidents. Does not read or change anything.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      required: [query]
      properties:
        query: { type: string, minLength: 1, maxLength: 200 }
        severity: { $ref: "#/schemas/Severity" }
        limit: { type: integer, minimum: 1, maximum: 1000, default: 5 }
    outputSchema:
      type: object
      required: [incidents]
      properties:
        incidents:
          type: array
          items:
            type: object
            required: [id, title, severity]
            properties:
              id: { type: string }
              title: { type: string }
              severity: { $ref: "#/schemas/Severity" }
