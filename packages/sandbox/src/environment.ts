const PASSED = /^(?:PATH|LANG|LANGUAGE|LC_[A-Z]+|TZ|TERM|USER|LOGNAME|CI|GIT_(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL))$/;
const TOOLCHAIN =
  /^(?:JAVA_HOME|GOROOT|RUSTUP_(?:HOME|TOOLCHAIN)|(?:PYENV|RBENV)_(?:ROOT|VERSION)|VIRTUAL_ENV|CONDA_PREFIX|SDKROOT|SystemRoot)$/;

/** For any command. `temp` is the path of the temporary folder in the sandbox. */
export function plainEnvironment(temp: string): Record<string, string> {
  return {
    HOME: `${temp}/home`,
    TMPDIR: temp,
    PAGER: "cat",
    GIT_EDITOR: "true",
    GIT_TERMINAL_PROMPT: "0",
    // Without this, `git status` writes the index.
    GIT_OPTIONAL_LOCKS: "0",
    npm_config_update_notifier: "false",
  };
}

/** Settings for git that outrank all its files. */
export function gitEnvironment(settings: readonly (readonly [key: string, value: string])[]): Record<string, string> {
  const pairs = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(settings.length), ...Object.fromEntries(pairs) };
}

/** The few variables of this process that a command gets. It is an allow-list, so no key can slip through. */
export function hostEnvironment(): Record<string, string> {
  const passed = Object.entries(process.env).filter(([name]) => PASSED.test(name) || TOOLCHAIN.test(name));
  return Object.fromEntries(passed) as Record<string, string>;
}
