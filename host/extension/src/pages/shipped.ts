// The shipped constitutions that can apply to a person's message. That for agents' tools cannot.

import childSafety from "../../../../constitutions/child_safety.yaml";
import financialAdvice from "../../../../constitutions/financial_advice.yaml";
import legalAdvice from "../../../../constitutions/legal_advice.yaml";
import medicalAdvice from "../../../../constitutions/medical_advice.yaml";
import privacy from "../../../../constitutions/privacy.yaml";

export const SHIPPED = [privacy, childSafety, medicalAdvice, legalAdvice, financialAdvice].map((file) => {
  const meta = (name: string) => file.match(new RegExp(`^  ${name}: (.+)`, "m"))?.[1] ?? "";
  return { id: meta("id"), title: meta("title"), description: meta("description") };
});
