name: {{ name }}
uri: {{ address }}
description: TODO say what this holds.
mimeType: text/plain
