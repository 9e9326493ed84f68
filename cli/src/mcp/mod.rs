//! `wa mcp`: the authoring operations as MCP tools. Each call runs in a child process.

mod label;
mod shrink;
mod summary;
mod tools;
mod transport;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use wa_operations::authoring::guide::guide;
use wa_operations::{OperationError, codes};

use crate::child::{ChildRequest, RunningChild};
use crate::exit::Exit;
pub use tools::ToolCall;
use tools::{GUIDE, ToolAnswer};

const INSTRUCTIONS: &str = "Tools for writing Well Actually principles. Call guide first. \
                            Publishing is left to a person.";

pub fn serve() -> wa_operations::Result<Exit> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().build().map_err(session_failed)?;
    let served = runtime.block_on(async {
        let session = Server
            .serve(transport::StandardStreams::open())
            .await
            .map_err(session_failed)?;
        session.waiting().await.map_err(session_failed)
    });
    // A thread that waits for a child cannot be woken.
    runtime.shutdown_background();
    served?;
    Ok(Exit::Ok)
}

fn session_failed(cause: impl std::fmt::Display) -> OperationError {
    let message = format!("the MCP session failed: {cause}");
    OperationError::failed(
        codes::SYSTEM_FAILED,
        message,
        "let an MCP client start `wa mcp`",
    )
}

struct Server;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wa", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::descriptions()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.into_owned();
        if name == GUIDE {
            return Ok(CallToolResult::success(vec![ContentBlock::text(guide())]).into());
        }
        if !tools::exists(&name) {
            return Err(ErrorData::invalid_params(
                format!("there is no tool {name}"),
                None,
            ));
        }
        let call = ToolCall {
            name,
            arguments: request.arguments.unwrap_or_default(),
        };
        // A cancelled call is dropped with its child's keep-alive, which ends the child.
        let answer = match context.ct.run_until_cancelled(ask_child(call)).await {
            Some(Ok(answer)) => answer,
            Some(Err(cause)) => ToolAnswer::Error(format!("wa could not be run: {cause}")),
            None => ToolAnswer::Error("the call was cancelled".to_owned()),
        };
        let result = match answer {
            ToolAnswer::Report { json, summary } => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(summary)]);
                result.structured_content = Some(json);
                result
            }
            ToolAnswer::Error(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(result.into())
    }
}

async fn ask_child(call: ToolCall) -> std::io::Result<ToolAnswer> {
    let (mut child, _keep_alive) = RunningChild::start(&ChildRequest::Tool(call))?;
    let wait_for_answer = move || {
        let answer = child.answers(1).pop();
        let status = child.wait()?;
        answer.ok_or_else(|| std::io::Error::other(format!("it gave no result ({status})")))
    };
    tokio::task::spawn_blocking(wait_for_answer).await?
}
