// The fields for a text to try. What was last tried is kept in memory, and never in the address.

import { box, element, field, select } from "./dom";

export interface Sample {
  text: string;
  role: string;
  tool?: string;
  adherence_level?: number;
  constitutions: string[];
}

const ROLES: [string, string][] = [
  ["user", "User's message"],
  ["assistant", "Model's answer"],
  ["tool", "Tool's result"],
  ["tool_call", "Tool call's arguments"],
  ["tool_definition", "Tool's description"],
  ["system", "System prompt"],
];

export const BLANK: Sample = { text: "", role: "user", constitutions: [] };
export const last = { sample: BLANK };

export function sampleFields(initial: Sample): { fields: HTMLElement; text: HTMLTextAreaElement; read(): Sample } {
  const text = element("textarea", { rows: 5, required: true, spellcheck: false, value: initial.text });
  const role = select(ROLES, initial.role);
  const levels = new Set([1, 2, 3, 4, 5, initial.adherence_level ?? 1].map(String));
  const level = select([["", "As configured"], ...[...levels].map((it): [string, string] => [it, it])], `${initial.adherence_level}`);
  const constitutions = element("input", { value: initial.constitutions.join(", "), placeholder: "agent_tools, …" });
  const tool = element("input", { value: initial.tool ?? "", placeholder: "such as send_email" });
  const toolField = field("Tool's name", tool);
  const showTool = () => (toolField.hidden = !role.value.startsWith("tool_"));
  role.addEventListener("change", showTool);
  showTool();

  function read(): Sample {
    return (last.sample = {
      text: text.value.toWellFormed(),
      role: role.value,
      constitutions: constitutions.value.split(/[\s,]+/).filter(Boolean),
      ...(level.value && { adherence_level: Number(level.value) }),
      ...(tool.value && { tool: tool.value }),
    });
  }
  const options = box("fields", field("Read as", role), field("Level", level), toolField, field("More constitutions", constitutions));
  return { fields: box("stack", field("Text", text), options), text, read };
}
