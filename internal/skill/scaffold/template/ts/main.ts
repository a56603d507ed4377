// {{name}} is a Cordon skill. Bundle it with "cordon skill build ." and test it
// with "cordon skill test .". cordon.d.ts declares what it can use.
import { UsageError } from "cordon";

/** A field for each param block of skill.hcl. */
interface Params {
  name: string;
  shout: boolean;
}

/** Runs for each call, and may be async. What it returns is printed. */
export default function greet({ name, shout }: Params): string {
  if (name.trim() === "") throw new UsageError("the name is empty; say whom to greet");
  const greeting = `Hello, ${name}!`;
  return shout ? greeting.toUpperCase() : greeting;
}
