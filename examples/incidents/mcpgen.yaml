# yaml-language-server: $schema=mcpgen.schema.json
# The reference spec: an incident desk that uses most of the format.
server:
  name: incidents
  title: Incident desk
  version: 1.0.0
  instructions: Search before you create, so that one outage keeps one incident.

policy:
  rateLimit: 600/minute
  timeout: 30s

schemas:
  Severity:
    type: string
    enum: [sev1, sev2, sev3]
    description: sev1 is a full outage, sev3 a minor fault.
  IncidentId:
    type: string
    pattern: "^INC-[0-9]{5}$"
    description: An incident's id, such as INC-00042.
  Incident:
    type: object
    required: [id, title, severity, open]
    properties:
      id: { $ref: "#/schemas/IncidentId" }
      title: { type: string }
      severity: { $ref: "#/schemas/Severity" }
      open: { type: boolean }

tools:
  - name: search_incidents
    title: Search incidents
    description: >-
      Find incidents by words in their title. Returns at most 25 matches, newest first.
      Does not create, update or close incidents.
    annotations: { readOnlyHint: true, openWorldHint: false }
    inputSchema:
      type: object
      required: [query]
      properties:
        query: { type: string, minLength: 1, maxLength: 200, description: Words to look for. }
        severity: { $ref: "#/schemas/Severity" }
        since: { type: string, format: date-time, description: "Opened at or after, such as 2026-03-01T00:00:00Z." }
        tags: { type: array, items: { type: string, maxLength: 40 }, maxItems: 8, description: Tags that must all be present. }
        limit: { type: integer, minimum: 1, maximum: 25, default: 10, description: The most matches to return. }
    outputSchema:
      type: object
      required: [incidents]
      properties:
        incidents: { type: array, items: { $ref: "#/schemas/Incident" } }
    examples:
      - arguments: { query: database, limit: 1 }
        result:
          incidents: [{ id: INC-00042, title: Database failover, severity: sev2, open: true }]

  - name: create_incident
    title: Open an incident
    description: Open a new incident and return it. Does not page anyone. Not for adding to an incident that exists.
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false }
    policy: { scopes: ["incidents:write"], rateLimit: 5/minute }
    inputSchema:
      type: object
      required: [title, severity]
      properties:
        title: { type: string, minLength: 3, maxLength: 120, description: One line that says what is broken. }
        severity: { $ref: "#/schemas/Severity" }
    outputSchema: { $ref: "#/schemas/Incident" }

  - name: close_incident
    title: Close an incident
    description: Close one open incident for good. Does not delete its history, and cannot reopen it.
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false }
    policy: { scopes: ["incidents:write"] }
    inputSchema:
      type: object
      required: [id]
      properties:
        id: { $ref: "#/schemas/IncidentId" }
        resolution: { type: [string, "null"], maxLength: 2000, description: What fixed it; null clears an earlier note. }

  - name: list_on_call
    title: Who is on call
    description: List the teams on call now. Does not page them or change the rota.
    annotations: { readOnlyHint: true, openWorldHint: false }

resources:
  - uri: incidents://severity-guide
    name: severity_guide
    description: How to choose a severity.
    mimeType: text/markdown
    text: |
      # Severity
      Choose sev1 when customers cannot work at all.

  - uri: incidents://open
    name: open_incidents
    description: Every incident that is open now.
    mimeType: application/json
    subscribe: true

resourceTemplates:
  - uriTemplate: "runbook://{service}/{+path}{?lang,rev}"
    name: runbook
    description: One page of a service's runbook.
    mimeType: text/markdown
    variables:
      service: { type: string, enum: [billing, database, search] }
      rev: { type: integer, minimum: 1 }

prompts:
  - name: triage
    title: Triage an incident
    description: Walk through the first ten minutes of an incident.
    arguments:
      - { name: id, description: The incident's id., required: true, schema: { $ref: "#/schemas/IncidentId" } }
      - { name: tone, description: How much to say., schema: { type: string, enum: [brief, thorough], default: brief } }
    messages:
      - role: user
        text: "Triage {{ id }}. Be {{ tone }}."
      - role: user
        resource: incidents://severity-guide

  - name: postmortem
    description: Draft a postmortem from an incident's history.
    arguments:
      - { name: id, description: The incident's id., required: true }
