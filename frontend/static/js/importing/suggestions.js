// What the check offers to change in the design.

import { merge, valueAt } from "./merge.js";

const suggested = (checked, { cleaning, changes }) => structuredClone({ ...checked, ...changes, cleaning });

/** A suggestion was made for the design that was checked, and more may have been entered since. */
export const followed = ({ design, checked }, suggestion) => merge(checked, suggested(checked, suggestion), design);

/** Whether a rare setting has a value, or is offered one, and so needs its control. */
export function isRelevant({ design, checked, check }, ...path) {
  return [design, checked, ...check.suggestions.map((each) => suggested(checked, each))].some((each) => valueAt(each, path));
}
