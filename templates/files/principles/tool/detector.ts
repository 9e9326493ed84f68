// onTool needs version 5 of the API. The tests import the same version.
import { onTool } from "@wellactually/sdk/v5";

const SQL_TOOLS = ["execute_sql", "run_sql", "query"];
const CHANGES_ROWS = /^(?:update|delete)/i;
const CONDITION = /\bwhere\b/i;

// This runs before a call of an MCP tool.
// Users name their servers freely, so event.tool says more than event.server.
onTool({
  *detect(event) {
    // event.input holds the call's arguments, and they can be of any type.
    const sql = event.input.sql ?? event.input.query;
    if (!SQL_TOOLS.includes(event.tool) || typeof sql !== "string") {
      return;
    }
    for (const statement of sql.split(";")) {
      const verb = CHANGES_ROWS.exec(statement.trim())?.[0];
      if (verb && !CONDITION.test(statement)) {
        // A match must occur in event.text, which is the input as JSON: quotes and line ends are
        // escaped there.
        yield { match: verb };
      }
    }
  },
});
