"""The official Python client against the examples."""

import os
import unittest
from pathlib import Path

from mcp import Client, StdioServerParameters

REPOSITORY = Path(__file__).parents[2]
BINARIES = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
MODES = ("legacy", "2026-07-28")


def connect(name, mode):
    server = StdioServerParameters(command=str(BINARIES / name), args=["--log", "audit=off"])
    return Client(server, mode=mode)


class Examples(unittest.IsolatedAsyncioTestCase):
    async def test_incidents(self):
        for mode in MODES:
            async with connect("incidents", mode) as client:
                tools = await client.list_tools()
                found = await client.call_tool("search_incidents", {"query": "failover"})
                missing = await client.call_tool("close_incident", {"id": "INC-99999"})
                guide = await client.read_resource("incidents://severity-guide")
                prompt = await client.get_prompt("postmortem", {"id": "INC-00042"})
            self.assertEqual(len(tools.tools), 4)
            self.assertEqual(found.structured_content["incidents"][0]["id"], "INC-00042")
            self.assertTrue(missing.is_error)
            self.assertIn("sev1", guide.contents[0].text)
            self.assertIn("Database failover", prompt.messages[0].content.text)

    async def test_database(self):
        for mode in MODES:
            async with connect("database", mode) as client:
                prompts = await client.list_prompts()
                rows = await client.call_tool("query", {"sql": "SELECT 1, 1.5, NULL"})
                sample = await client.read_resource("database://tables/planets/sample?rows=1")
                prompt = await client.get_prompt("explore_table", {"table": "planets"})
            self.assertEqual(prompts.prompts[0].name, "explore_table")
            self.assertEqual(rows.structured_content["rows"], [[1, 1.5, None]])
            self.assertIn('"truncated":true', sample.contents[0].text)
            self.assertEqual(len(prompt.messages), 3)
