//! `wa mcp`: the authoring commands as MCP tools. Each call runs the command itself in a child process, so the JSON
//! is the command's, and a detector that is stuck ends with it.

mod result;
mod tools;

use std::process::{Output, Stdio};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::AsyncWriteExt;
use wa_common::text::shorten;

use crate::error::{Error, Exit, Result};
use tools::{Definition, GUIDE, Invocation, TOOLS};

pub fn run() -> Result {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::failed(
            format!("the MCP session failed: {cause}"),
            "let an MCP client start `wa mcp`",
        )
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|it| failed(&it))?;
    let served = runtime.block_on(async {
        let session = Server
            .serve(rmcp::transport::stdio())
            .await
            .map_err(|it| failed(&it))?;
        session.waiting().await.map_err(|it| failed(&it))
    });
    // Standard input is read by a thread that cannot be woken.
    runtime.shutdown_background();
    served.map(|_| Exit::Ok)
}

struct Server;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wa", env!("CARGO_PKG_VERSION")))
            .with_instructions(
                "Tools for writing Well Actually principles. Call guide first. Publishing is left to a person.",
            )
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().map(Definition::describe).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.iter().find(|it| it.name == request.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool {}", request.name), None)
        })?;
        if tool.name == GUIDE {
            return Ok(CallToolResult::success(vec![ContentBlock::text(guide())]).into());
        }
        let call = async {
            let invocation = tool.invocation(&request.arguments.unwrap_or_default())?;
            answer(
                tool.name,
                &execute(invocation)
                    .await
                    .map_err(|cause| format!("wa could not be run: {cause}"))?,
            )
        };
        // Dropping the call kills its child.
        let answered = context
            .ct
            .run_until_cancelled(call)
            .await
            .unwrap_or_else(|| Err("the call was cancelled".to_owned()));
        Ok(answered
            .unwrap_or_else(|why| CallToolResult::error(vec![ContentBlock::text(why)]))
            .into())
    }
}

async fn execute(Invocation { arguments, input }: Invocation) -> std::io::Result<Output> {
    let mut command = tokio::process::Command::new(super::own_program());
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.spawn()?;
    if let Some((mut pipe, text)) = child.stdin.take().zip(input) {
        // A command that refuses its arguments, or needs only the start, stops reading and says so itself.
        let _ = pipe.write_all(text.as_bytes()).await;
    }
    child.wait_with_output().await
}

/// A failed test is a result. Only a call that was wrong, or gave no result, is an error.
fn answer(tool: &str, output: &Output) -> std::result::Result<CallToolResult, String> {
    let is_wrong = output.status.code() == Some(Exit::Usage as i32);
    let json = serde_json::from_slice::<serde_json::Value>(&output.stdout)
        .ok()
        .filter(|it| it.is_object() && !is_wrong);
    let mut json =
        json.ok_or_else(|| shorten(String::from_utf8_lossy(&output.stderr).trim(), 4_000))?;
    let mut answer =
        CallToolResult::success(vec![ContentBlock::text(result::finish(tool, &mut json))]);
    answer.structured_content = Some(json);
    Ok(answer)
}

/// The written guide, then the real types and the real default template, which cannot go stale.
fn guide() -> String {
    let fenced = |(path, text): (&str, &str)| format!("\n### {path}\n\n````\n{text}````\n");
    let types: String = wa_sdk::FILES
        .iter()
        .copied()
        .filter(|(path, _)| *path == "types.ts")
        .map(fenced)
        .collect();
    let example: String = wa_templates::principle(wa_templates::TEMPLATES[0])
        .iter()
        .map(|(path, text)| fenced((path, text)))
        .collect();
    format!(
        "{}\n## Events and findings\n{types}\n## A whole principle\n{example}",
        wa_templates::GUIDE
    )
}
