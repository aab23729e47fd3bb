// The TypeScript side of internal/schema/crosstest. It answers each line of standard input with one line, as
// clients/tests/codec/Driver.cs does. The Go test asks, and judges.
import { createInterface } from "node:readline";
import type { Schema } from "gamewire";
import { FieldVerbs } from "./fields.ts";
import type { Shape } from "./mirror.ts";
import { type AnyType, ValueVerbs } from "./values.ts";
import { Words } from "./words.ts";

interface Verbs {
  run(verb: string, a: Words): string;
}

function schemaVerbs(schema: Schema): Verbs {
  return {
    run(verb, a) {
      if (verb === "find") {
        return schema.find(a.int())?.name ?? "";
      }
      return [schema.protocol(a.next()), ...schema.messages.map((type) => type.name)].join(" ");
    },
  };
}

/** Plays scripts on generated modules, by the name of their package. `shapes` has one for each struct, as "package.Name". */
export function drive(modules: Record<string, Record<string, unknown>>, shapes: Record<string, Shape>): void {
  let verbs: Verbs = new FieldVerbs();

  function answer(line: string): string {
    const words = new Words(line);
    const verb = words.next();
    if (verb === "end") {
      verbs = new FieldVerbs();
      return verb;
    }
    if (verb !== "use") {
      return verbs.run(verb, words);
    }
    const path = words.next();
    const [name, type] = path.split(".");
    verbs = path in shapes ? new ValueVerbs(modules[name][type] as AnyType, shapes[path]) : schemaVerbs(modules[name].schema as Schema);
    return "";
  }

  let answers = "";
  createInterface({ input: process.stdin }).on("line", (line) => {
    answers += `${answer(line)}\n`;
    if (line === "end" || answers.length > 65_536) {
      process.stdout.write(answers);
      answers = "";
    }
  });
}
