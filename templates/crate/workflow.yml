{% if in_workspace %}# GitHub reads workflows only at a repository's root. Move this file there, and give its steps
# this crate's folder as their `working-directory`.
{% endif %}{% raw %}name: mcpgen

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  spec:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install mcpgen
        # Set both repository variables. The revision is the one that generated this crate.
        env:
          MCPGEN_GIT_URL: ${{ vars.MCPGEN_GIT_URL }}
          MCPGEN_REV: ${{ vars.MCPGEN_REV }}
        run: cargo install --locked --git "${MCPGEN_GIT_URL:?}" --rev "${MCPGEN_REV:?}" mcpgen
      - run: mcpgen check
      - run: mcpgen generate --check
      - name: Look for breaking changes
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          if git cat-file -e "$BASE:./mcpgen.yaml"; then
            mcpgen diff --against "$BASE" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
          fi
        shell: bash
      - name: Require sign-offs
        if: ${{ !cancelled() }}
        run: if [ -f reviews.toml ]; then mcpgen review --check; fi
      - run: cargo test
        if: ${{ !cancelled() }}{% endraw %}
