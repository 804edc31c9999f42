"""A small MCP server written with the official Python SDK, for the client's tests."""

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("stock")


@server.tool(name="shelf.count")
def count(product: str, shelves: int = 1) -> dict[str, int]:
    """Counts a product on the shelves."""
    if product != "mug":
        raise ToolError(f"no {product} is stocked")
    return {"count": 12 * shelves}


server.run()
