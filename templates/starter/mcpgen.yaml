# After a change here, run `mcpgen generate`.
server:
  name: {{ name }}
  version: 0.1.0

tools:
  - name: greet
    description: Write a greeting for one person, and count it. Does not send it to anyone.
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false }
    inputSchema:
      type: object
      required: [name]
      properties:
        name: { type: string, minLength: 1, maxLength: 80, description: Who to greet. }
        language: { type: string, enum: [en, es, fr], default: en, description: The greeting's language. }
    outputSchema:
      type: object
      required: [greeting]
      properties:
        greeting: { type: string }
    examples:
      - arguments: { name: Ada }
        result: { greeting: "Hello, Ada!" }

resources:
  - uri: greetings://count
    name: greeted
    description: How many greetings this server has written since it started.
    mimeType: text/plain
    subscribe: true

prompts:
  - name: welcome
    description: Draft a welcome note for a new colleague.
    arguments:
      - { name: name, description: The colleague's name., required: true }
    messages:
      - role: user
        text: "Greet {% raw %}{{ name }}{% endraw %}, then draft a short note that welcomes them to the team."
