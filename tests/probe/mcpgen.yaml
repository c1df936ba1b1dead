# yaml-language-server: $schema=mcpgen.schema.json
# Handlers that misbehave on request, so that tests can watch each guard act.
server: { name: probe, version: 1.0.0 }
allow: { missing-description: A test fixture., undescribed-argument: A test fixture., missing-annotations: A test fixture. }
policy:
  rateLimit: 100000000/second
  cache: { ttl: 1m, scope: public }

tools:
  - name: act
    annotations: { readOnlyHint: true }
    policy: { maxOutputBytes: 10000, timeout: 20s }
    inputSchema:
      type: object
      required: [how]
      properties:
        how:
          enum: [echo, complain, leak, panic, print, sleep, block, flood, progress, attach, identify, touch, ask, running, rmcp]
        text: { type: string, default: "" }
        amount: { type: integer, minimum: 0, default: 0 }
    outputSchema:
      type: object
      required: [text]
      properties:
        text: { type: string, not: { const: forbidden } }
  - name: hasty
    policy: { timeout: 200ms }
    inputSchema:
      type: object
      required: [block]
      properties:
        block: { type: boolean }
  - name: stall
    policy: { blocking: true, timeout: 2s }
    inputSchema:
      type: object
      required: [milliseconds]
      properties:
        milliseconds: { type: integer, minimum: 0, x-mcp-header: Milliseconds }
  - name: exact
    policy: { sanitize: false }
    inputSchema: &text
      type: object
      required: [text]
      properties:
        text: { type: string }
  - name: limited
    policy: { rateLimit: 20/hour }
  - name: erase
    policy: { confirm: true }
    inputSchema: *text
  - name: administer
    policy: { scopes: [admin, write] }
  - name: unwritten
    examples:
      - result: never seen

resources:
  - { uri: "probe://notes", name: notes, mimeType: text/plain, file: content/notes.txt, subscribe: true }
  - { uri: "probe://dot", name: dot, mimeType: image/png, file: content/dot.png }
  - { uri: "probe://unwritten", name: unwritten }
  - uri: probe://secret
    name: secret
    text: for administrators
    subscribe: true
    policy: { scopes: [admin] }
    allow: { public-cache: The test is that it is sent as private. }

resourceTemplates:
  - uriTemplate: "files://{area}/{+path}{?depth,tag*}"
    name: file
    subscribe: true
    variables:
      area: { enum: [docs, drafts, logs] }
      depth: { type: integer, minimum: 1, default: 1 }

prompts:
  - name: brief
    arguments:
      - { name: count, required: true, schema: { type: integer, maximum: 9 } }
      - { name: tone, schema: { enum: [warm, dry], default: dry } }
      - { name: topic }
    messages:
      - text: "{{ count }} {{ tone }} lines on {{ topic }}. Keep \\{{ this }} and {{ \"that\": 1 }}."
      - { role: assistant, resource: "probe://notes" }
  - name: peek
    messages:
      - resource: probe://secret
  - name: restricted
    policy: { scopes: [admin] }
    arguments:
      - { name: level, schema: { enum: [low, high] } }
