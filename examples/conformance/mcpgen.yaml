# yaml-language-server: $schema=mcpgen.schema.json
# What the official MCP conformance suite expects of a server. It fixes the names and URIs.
server: { name: conformance, version: 1.0.0 }

tools:
  - name: test_simple_text
    description: Return one block of text.
    annotations: &reads { readOnlyHint: true }
  - name: test_image_content
    description: Return an image.
    annotations: *reads
  - name: test_audio_content
    description: Return a sound.
    annotations: *reads
  - name: test_embedded_resource
    description: Return an embedded resource.
    annotations: *reads
  - name: test_multiple_content_types
    description: Return text, an image and a resource together.
    annotations: *reads
  - name: test_error_handling
    description: Fail with a message for the model.
    annotations: *reads
  - name: test_tool_with_logging
    description: Send three log messages while working.
    annotations: *reads
  - name: test_logging_tool
    description: Send a log message if the request asks for any.
    annotations: *reads
  - name: test_tool_with_progress
    description: Report progress three times.
    annotations: *reads
  - name: test_elicitation_sep1034_defaults
    description: Ask for a form whose fields have defaults.
    annotations: *reads
  - name: test_elicitation_sep1330_enums
    description: Ask for a form with each kind of choice.
    annotations: *reads
  - name: test_missing_capability
    description: Need sampling from the client.
    annotations: *reads
  - name: test_streaming_elicitation
    description: Report progress and then ask the person.
    annotations: *reads
  - name: test_input_required_result_elicitation
    description: Ask for a name and greet it.
    annotations: *reads
  - name: test_input_required_result_sampling
    description: Ask the client's model a question.
    annotations: *reads
  - name: test_input_required_result_list_roots
    description: Ask for the client's roots.
    annotations: *reads
  - name: test_input_required_result_request_state
    description: Ask for a confirmation across two rounds.
    annotations: *reads
  - name: test_input_required_result_multiple_inputs
    description: Ask three things in one round.
    annotations: *reads
  - name: test_input_required_result_multi_round
    description: Ask two things in turn.
    annotations: *reads
  - name: test_input_required_result_tampered_state
    description: Ask once so that there is state to alter.
    annotations: *reads
  - name: test_input_required_result_capabilities
    description: Ask only what the client can answer.
    annotations: *reads
  - name: test_sampling
    description: Pass a prompt to the client's model.
    annotations: *reads
    inputSchema:
      type: object
      required: [prompt]
      properties:
        prompt: { type: string, description: What to ask. }
  - name: test_elicitation
    description: Ask the person for a user name and an address.
    annotations: *reads
    inputSchema:
      type: object
      required: [message]
      properties:
        message: { type: string, description: What to show. }
  - name: test_custom_header
    description: Repeat an argument that also travels in a header.
    annotations: *reads
    inputSchema:
      type: object
      required: [region]
      properties:
        region: { type: string, x-mcp-header: Region, description: Any text. }
  - name: json_schema_2020_12_tool
    description: Repeat contact details that JSON Schema 2020-12 has checked.
    annotations: *reads
    allow:
      root-combinator: The suite checks that these keywords are published.
      undescribed-argument: The suite fixes the schema.
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      additionalProperties: false
      $defs:
        address:
          $anchor: addressDef
          type: object
          properties: { street: { type: string }, city: { type: string } }
      properties:
        name: { type: string }
        address: { $ref: "#/$defs/address" }
        contactMethod: { type: string, enum: [phone, email] }
        phone: { type: string }
        email: { type: string }
      allOf:
        - anyOf: [{ required: [phone] }, { required: [email] }]
      if: { required: [contactMethod], properties: { contactMethod: { const: phone } } }
      then: { required: [phone] }
      else: { required: [email] }

resources:
  - uri: test://static-text
    name: static_text
    description: Fixed text.
    mimeType: text/plain
    text: This is the content of the static text resource.
  - uri: test://static-binary
    name: static_binary
    description: An image of one pixel.
    mimeType: image/png
  - uri: test://watched-resource
    name: watched
    description: Text that can be subscribed to.
    mimeType: text/plain
    subscribe: true
    text: Watch this space.

resourceTemplates:
  - uriTemplate: test://template/{id}/data
    name: data
    description: A record that repeats its id.
    mimeType: application/json

prompts:
  - name: test_simple_prompt
    description: One fixed message.
    messages:
      - text: This is a simple prompt for testing.
  - name: test_prompt_with_arguments
    description: A message with two arguments in it.
    complete: true
    arguments:
      - { name: arg1, description: Any text., required: true }
      - { name: arg2, description: Any other text., required: true }
    messages:
      - text: "Prompt with arguments: arg1='{{ arg1 }}', arg2='{{ arg2 }}'"
  - name: test_prompt_with_embedded_resource
    description: A message that embeds a resource.
    arguments:
      - { name: resourceUri, description: The URI to give it., required: true }
  - name: test_prompt_with_image
    description: A message that holds an image.
  - name: test_input_required_result_prompt
    description: A prompt that first asks for its context.
