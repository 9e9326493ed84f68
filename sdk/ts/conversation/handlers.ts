import { on, type OnText } from "../handlers";
import type * as T from "../types";

/** Runs after every shell command, failed and silent ones too, and after the writes it caused. */
export const onResult: OnText<T.ResultEvent, T.FindingV3> = on("result", "onResult");
/** Runs when the agent is about to end its turn. A finding gives it an extra turn. */
export const onStop: OnText<T.StopEvent, T.TextFinding> = on("stop", "onStop");
