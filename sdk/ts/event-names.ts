export const EVENTS_V3 = ["write", "read", "prompt", "command", "output"] as const;
export const EVENTS_V4 = ["write", "read", "delete", "prompt", "command", "output"] as const;
export const EVENTS_V5 = [...EVENTS_V4, "tool"] as const;
