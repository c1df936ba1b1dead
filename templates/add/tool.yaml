name: {{ name }}
description: TODO say what this does, and what it is not for.
annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true }
inputSchema:
  type: object
  properties: {}
  additionalProperties: false
