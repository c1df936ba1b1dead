name: {{ name }}
uriTemplate: "{{ address }}/{id}"
description: TODO say what each of these holds.
mimeType: text/plain
variables:
  id: { type: string, maxLength: 100 }
