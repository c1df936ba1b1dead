name: {{ name }}
description: TODO say what this helps a person to do.
arguments: []
