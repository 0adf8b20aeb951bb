// Runs before the page. Its time stands still unless a test moves it, so load changes no outcome.
{
  const realTimeout = setTimeout.bind(window);
  const realClear = clearTimeout.bind(window);
  const timers = new Set();
  let now = 0;
  performance.now = () => now;
  window.setTimeout = (wake, delay) => {
    if (!delay) return realTimeout(wake);
    const timer = { wake, due: now + delay };
    timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => timers.delete(timer) || realClear(timer);

  window.advance = (milliseconds) => {
    now += milliseconds;
    for (const timer of [...timers]) if (timer.due <= now && timers.delete(timer)) timer.wake();
  };

  /** Resolves when the page has dealt with all input so far. */
  window.idle = async () => {
    do await new Promise((wake) => realTimeout(wake, 4));
    while (document.body.classList.contains("busy"));
  };
}
