// Runs each step in turn, and gives the milliseconds of each beside the last one's result.
export function timed(steps) {
  const phases = [];
  let result;
  for (const [name, step] of Object.entries(steps)) {
    const began = performance.now();
    result = step(result);
    phases.push({ name, ms: performance.now() - began });
  }
  return { phases, result };
}
