/** The context time that is leaving the speakers. Some browsers' time stamps are stale or absent. */
export function heardNow(context: AudioContext): number {
  const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
  const stamped = contextTime + (performance.now() - performanceTime) / 1000;
  const { currentTime, baseLatency, outputLatency } = context;
  if (contextTime > 0 && stamped <= currentTime && stamped > currentTime - 1) return stamped;
  return currentTime - baseLatency - (outputLatency || 0);
}
