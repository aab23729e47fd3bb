import { dial } from "gamewire";
import { Hit, Input, Player, schema } from "./gamewire_gen.ts";

const canvas = document.querySelector("canvas")!;
const pen = canvas.getContext("2d")!;
const status = document.querySelector("output")!;
const metresAcross = 41;

const keys = new Set<string>();
const held = (...codes: string[]): number => Number(codes.some((code) => keys.has(code)));
addEventListener("keydown", (event) => keys.add(event.code));
addEventListener("keyup", (event) => keys.delete(event.code));
addEventListener("blur", () => keys.clear());
let click: PointerEvent | undefined;
canvas.addEventListener("pointerdown", (event) => (click = event));
addEventListener("error", (event) => (status.value = event.message));

const client = await dial(location.origin, schema);

function controls(): Input {
  const input = Input.create();
  input.move.x = held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA");
  input.move.y = held("ArrowDown", "KeyS") - held("ArrowUp", "KeyW");
  const me = client.latest(Player, client.controlled);
  if (me && click) {
    const metres = (pixels: number): number => (pixels / canvas.clientWidth - 0.5) * metresAcross;
    input.aim = Math.atan2(metres(click.offsetY) - me.pos.y, metres(click.offsetX) - me.pos.x);
    input.fire = true;
    click = undefined;
  }
  return input;
}

// This must do what game.Step does on the server.
client.predict(Player, Input, controls, (player, input) => {
  player.pos.x += 0.25 * input.move.x;
  player.pos.y += 0.25 * input.move.y;
  player.reload = player.reload > 0 ? player.reload - 1 : input.fire ? 10 : 0;
});

const hitAt = new Map<number, number>();
client.on(Hit, (_, event) => hitAt.set(event.id, performance.now()));
client.onLeave(Player, (id) => hitAt.delete(id));

requestAnimationFrame(function frame(now) {
  if (client.update()) {
    requestAnimationFrame(frame);
  }
  status.value = client.error?.message ?? `${client.state} over ${client.connection.carrier ?? "nothing"}`;
  pen.reset();
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(canvas.width / metresAcross, canvas.height / metresAcross);
  for (const [id, { pos, health }] of client.shown(Player)) {
    pen.fillStyle = now - (hitAt.get(id) ?? -Infinity) < 150 ? "red" : client.controls(id) ? "blue" : "black";
    pen.fillRect(pos.x - 0.5, pos.y - 0.5, 1, 1);
    pen.fillRect(pos.x - 0.5, pos.y - 0.9, health / 3, 0.2);
  }
});
