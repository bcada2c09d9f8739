// The shell script that stands in for git in a sandbox. git-wrapper.ts defines the variables and functions that it
// lacks.
export const GIT_SCRIPT = `
# Git has started this script in place of a program of that name: see run_program.
case \${0##*/} in git-*) PATH=$CONVOKE_PATH\${GIT_EXEC_PATH:+:$GIT_EXEC_PATH}; exec "\${0##*/}" "$@";; esac

git=; rest=$PATH:
while [ -z "$git" ] && [ -n "$rest" ]; do
  folder=\${rest%%:*}; rest=\${rest#*:}
  [ "$folder" != "$inputs/bin" ] && [ -x "$folder/git" ] && [ ! -d "$folder/git" ] && git=$folder/git
done
[ -n "$git" ] || { echo "git: command not found" >&2; exit 127; }
[ -n "\${CONVOKE_IN_GIT-}" ] && exec "$git" "$@"

# "opaque" is set once the arguments hold anything whose effect on the work tree this script cannot predict.
verb=; alias=; place=.; option=; count=0; opaque=
for word; do
  count=$((count + 1))
  case $option in -C) case $word in /*) place=$word;; *) place=$place/$word;; esac;; esac
  case $option in ?*) option=; continue;; esac
  case $word in --git-dir*|--work-tree*) opaque=1;; esac
  case $word in -C|-c|--config-env|--git-dir|--work-tree|--namespace) option=$word;; -*) ;; *) verb=$word; break;; esac
done
# The user's own settings must not change the answer.
ask() {
  "$git" -C "$place" -c diff.relative=false -c diff.orderFile=/dev/null -c log.showRoot=true -c log.diffMerges=separate \\
    -c log.follow=false -c log.showSignature=false "$@" 2>/dev/null </dev/null
}
# Reads a setting as the command in the arguments would, under its own options such as -c.
setting_of() {
  question=$1; shift; left=$count
  for word; do [ "$left" = "$count" ] && set --; left=$((left - 1)); [ "$left" -gt 0 ] && set -- "$@" "$word"; done
  set -f; "$git" "$@" config $question 2>/dev/null </dev/null
}
refuse() {
  echo "[sandbox] git $verb was not run, because it would change $1, which commands may not change. $advice" >&2
  exit 1
}
# Git moves a submodule's folder first, and only then fails to store the new path.
refuse_moving_submodule() {
  shift "$count"; source=
  for word; do
    case $word in -*) continue;; esac
    [ -n "$source" ] && ask ls-files -s -- ":(literal)$source" | grep -q ^160000 && refuse "the config of a submodule"
    source=$word
  done
}
# Git clones or empties the folder first, and only then fails to store that in a read-only config.
refuse_adding_or_emptying_submodule() {
  shift "$count"
  for word in $alias "$@"; do case $word in -*) ;; *) break;; esac; done
  case $word in add|deinit) config=$(ask rev-parse --git-path config) || return;; *) return;; esac
  (cd "$place" && [ -w "$config" ]) || refuse "the repository's config"
}
# Git puts its own folder first on the PATH of a shell alias or a git-NAME program, whose git would then not be this one.
run_shell_alias() {
  left=$count; export CONVOKE_GIT_FOLDER="$inputs/bin"
  for word; do
    [ "$left" = "$count" ] && set --; left=$((left - 1))
    [ "$left" = 0 ] && set -- "$@" -c "alias.$verb=!PATH=\\$CONVOKE_GIT_FOLDER:\\$PATH; \${meaning#!}"
    set -- "$@" "$word"
  done
  exec "$git" "$@"
}
run_program() {
  links=$inputs/requests/programs
  { mkdir -p "$links" && ln -s "$inputs/bin/git" "$links/git-$verb"; } 2>/dev/null
  CONVOKE_PATH=$PATH PATH=$links:$PATH exec "$git" "$@"
}
may_move() {
  case $verb in
    checkout|switch|merge|rebase|pull|stash|reset|restore|cherry-pick|revert|am|apply|bisect|read-tree|checkout-index|sparse-checkout|submodule|worktree|mv) ;;
    *) false;;
  esac
}
for _ in 1 2 3 4 5 6 7 8; do
  case $verb in status|diff|log|show|add|rev-parse|ls-files|grep|config|"") exec "$git" "$@";; branch|commit) break;; esac
  ! may_move && meaning=$(setting_of "alias.$verb" "$@") || break
  case $meaning in !*/git" "*) ;; !*) run_shell_alias "$@";; esac
  verb=\${meaning%% *}; alias=\${meaning#"$verb"}$alias
done
may_move || case $verb in
  branch)
    case "$alias $* " in *" -"[mMcC]" "*|*" --move "*|*" --copy "*) ;; *) exec "$git" "$@";; esac
    # Git renames the branch, and then fails to rename its section in the read-only config, even if there is none.
    { errors=$(LC_ALL=C "$git" "$@" 2>&1 >&3); code=$?; } 3>&1
    case $errors in *", but update of config-file failed"*) errors=\${errors%fatal:*}; code=0;; esac
    [ -z "$errors" ] || printf '%s\\n' "\${errors%"$newline"}" >&2
    exit "$code";;
  # A pre-commit hook may stash the unstaged changes while it runs.
  commit) hook=$(ask rev-parse --git-path hooks/pre-commit)
    case $hook in /*) ;; *) hook=$place/$hook;; esac
    [ -x "$hook" ] || exec "$git" "$@";;
  # An alias that starts with an option, a quote or a path may do anything.
  -*|*[!A-Za-z0-9_-]*) ;;
  # git-subtree insists on git's own folder at the start of the PATH.
  *) case $(command -v "git-$verb") in ""|*/git-core/*|*/git-subtree) exec "$git" "$@";; *) run_program "$@";; esac;;
esac
if [ "$verb" = mv ]; then [ -z "$has_submodules" ] || refuse_moving_submodule "$@"; exec "$git" "$@"; fi
[ "$verb" = submodule ] && refuse_adding_or_emptying_submodule "$@"

# Most revisions are HEAD or a branch with a file of its own, which spares starting git.
is_revision() { [ "$1" = HEAD ] || [ -f "$top/.git/refs/heads/$1" ] || ask rev-list -1 "$1" -- >/dev/null; }
# A switch takes the branch of a name, where all other commands take a tag of that name first.
switches_to_branch() {
  case $verb in checkout|switch) [ -f "$top/.git/refs/heads/$1" ] || ask show-ref -q --verify "refs/heads/$1";; *) false;; esac
}
# A folder may share its name with a remote's branch, which a switch then takes.
may_be_branch() { case $verb in checkout|switch) [ -n "$(ask for-each-ref --count=1 "refs/remotes/*/$1")" ];; *) false;; esac; }

parse_arguments() {
  shift "$count"; set -- $alias "$@"
  revisions=; remote=; action=; option=; discards=; untracked=; paths=; after_dashes=; moves=1
  case $verb in reset) moves=;; commit) return;; esac
  for word; do
    [ -n "$after_dashes" ] && paths=1 && break
    case $option in ?*) option=; continue;; esac
    case $verb$word in
      checkout-[bB]|checkout-q[bB]|switch-[cC]|switch-q[cC]|merge-m|merge-qm|merge--message|stash-m|stash-qm|stash--message|cherry-pick-m|revert-m)
        option=$word; continue;;
      merge-[sX]|pull-[sX]|rebase-[sXx]|rebase--exec|cherry-pick-X|revert-X|restore-s|checkout--orphan|switch--orphan)
        option=$word; opaque=1; continue;;
      cherry-pick-[xs]|stash--index) continue;;
    esac
    case $word in
      --) after_dashes=1;;
      --hard|--force|-f|-qf|--autostash|--discard-changes) discards=1; moves=1;;
      -u|-qu|-uq|--include-untracked) untracked=1;;
      --keep) moves=1;;
      --merge) moves=1; opaque=1;;
      -) revisions="$revisions @{-1}";;
      -q|--quiet|-v|--verbose|-d|--detach|-t|--track|--no-track|--ff|--no-ff|--ff-only|--squash|-n|--no-commit) ;;
      --no-edit|--no-verify|--no-stat|--no-autostash|--signoff|--staged|--worktree|--message=*) ;;
      -*) opaque=1;;
      *) if [ "$verb" = stash ] && [ -z "$action" ]; then action=$word
        elif [ "$verb" = pull ]; then remote="$remote $word"
        elif switches_to_branch "$word"; then revisions="$revisions refs/heads/$word"
        elif is_revision "$word"; then revisions="$revisions $word"
        elif [ -e "$place/$word" ] && ! may_be_branch "$word"; then paths=1
        else revisions="$revisions origin/$word"; fi;;
    esac
  done
  # These change no file: a plain reset, a look at the stash, and a new branch at HEAD.
  case $verb:$action in stash:list|stash:show|stash:drop|stash:clear) moves=;; esac
  case "$verb:$revisions$discards$paths: $* " in checkout::*" -b "*|switch::*" -c "*) moves=;; esac
  case $verb$revisions in merge|rebase) revisions=@{upstream};; stash) revisions=stash;; esac
}

diff="diff --name-only --no-renames"
log="log --name-only --no-renames --no-follow --format= --full-history --sparse -m"

# Prints a line if the git command in its arguments lists a protected path, or fails.
probe() { { protected_names "$@" || echo; } | { read -r _ && echo found; }; }
# Git rewrites a file whose time differs from that in the index, also one that it was told to assume unchanged.
probe_local_changes() {
  probe -c core.preloadIndex=false diff-index --name-only HEAD &
  protected_names ls-files -v | while read -r flag _; do [ "$flag" = H ] || echo found; done
}
# Prints nothing only if the command is sure to leave every protected path alone. In doubt it prints a line.
probe_move() {
  case $verb:$action in
    checkout:|switch:|reset:|restore:)
      for each in $revisions; do probe $diff HEAD "$each" & done
      case $verb$discards$paths in checkout|switch) ;; *) probe_local_changes;; esac;;
    # Every commit on either side counts, since a rebase passes through them all, and a merge follows their renames.
    merge:|rebase:)
      for each in $revisions; do case $each in FETCH_HEAD) echo found;; *) probe $log "HEAD...$each" & ;; esac; done
      probe_local_changes;;
    cherry-pick:|revert:) for each in $revisions; do probe $diff HEAD "$each" & probe $log --no-walk "$each"; done;;
    stash:pop|stash:apply)
      for each in $revisions; do
        probe $diff HEAD "$each" &
        probe $log --no-walk --first-parent --ignore-missing "$each" "$each^2" "$each^3"
      done;;
    stash:|stash:push|stash:save|commit:)
      [ -z "$untracked" ] || probe ls-files --others --exclude-standard --directory &
      probe_local_changes;;
    # What a pull, a patch or a continued rebase brings is not known beforehand.
    *) echo found;;
  esac
}

# Ends the wrapper if the git command in its arguments lists a path that not even git may change.
refuse_if_listed() {
  name=$([ -n "$harmless" ] || forbidden_names "$@"; names_outside_package "$@")
  [ -z "$name" ] || refuse "\${name%%"$newline"*}"
}
refuse_forbidden_move() {
  case $verb:$action in
    stash:|stash:push|stash:save) discards=1; [ -z "$untracked" ] || refuse_if_listed ls-files --others --exclude-standard;;
    stash:pop|stash:apply) for each in $revisions; do refuse_if_listed $diff "$each^" "$each"; done;;
    pull:) ask fetch -q $remote && refuse_if_listed $diff HEAD...FETCH_HEAD;;
    merge:) for each in $revisions; do refuse_if_listed $diff "HEAD...$each"; done;;
    cherry-pick:|revert:) for each in $revisions; do refuse_if_listed log --name-only --no-renames --format= --no-walk "$each"; done;;
    checkout:|switch:|reset:|rebase:) for each in $revisions; do refuse_if_listed $diff HEAD "$each"; done;;
  esac
  [ -z "$discards" ] || refuse_if_listed $diff HEAD
}

lists_submodule() { ask diff --raw --ignore-submodules=untracked "$@" | grep -q '^:.\\{0,7\\}160000 '; }
# Whether git's recursion may move a submodule, or discard changes in one.
may_recurse() (
  set -f; parse_arguments "$@"
  [ -n "$moves" ] || return 1
  [ -n "$opaque" ] || [ "$verb" = bisect ] && return
  for each in $revisions; do lists_submodule HEAD "$each" && return; done
  [ -n "$discards$paths" ] && lists_submodule HEAD
)
# Git takes a submodule along by rewriting its read-only config, and would stop half-way.
if [ -n "$has_submodules" ] && [ "$verb" != pull ] && [ "$verb" != submodule ]; then
  case $verb in checkout|switch|reset|restore|read-tree|bisect)
    case " $alias $* " in
      *" --recurse-submodules=no "*|*" --no-recurse"*) recurses=;;
      *" --recurse"*) recurses=true; opaque=1;;
      *) recurses=$(setting_of "--bool submodule.recurse" "$@");;
    esac
    if [ "$recurses" = true ] && may_recurse "$@"; then
      advice="Run it as git -c submodule.recurse=false $verb, without --recurse-submodules, and then git submodule update."
      refuse "the config of a submodule"
    fi;;
  esac
  export GIT_CONFIG_PARAMETERS="\${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'submodule.recurse=false'"
fi

if [ "$place:$PWD:$opaque\${GIT_DIR-}\${GIT_WORK_TREE-}" = ".:$top:" ] || [ "$(ask rev-parse --show-toplevel)" = "$top" ]; then
  # Without this, git would take the placeholders of tracked files for changes, and try to write them.
  [ -n "$refresh" ] && ask update-index -q --refresh >/dev/null
  set -f
  parse_arguments "$@"
  [ -n "$moves" ] || exec "$git" "$@"
  harmless=
  [ -n "$has_steering" ] && [ -z "$opaque" ] && [ -z "$(probe_move)" ] && harmless=1
  # A command that names paths fails for each of them by itself.
  [ -n "$paths" ] || refuse_forbidden_move
  [ -z "$harmless" ] || exec "$git" "$@"
  set +f
fi
case $(cd "$place" 2>/dev/null && pwd -P)/ in "$top"/*) ;; *) has_steering=;; esac
[ -n "$has_steering" ] || exec "$git" "$@"

# The request is a script with this process's folder, variables and arguments. Input is passed on only where git reads it.
request=$(mktemp -d "$inputs/requests/XXXXXXXXXX") || exit
input=; [ "$verb" = am ] || [ "$verb" = apply ] && input=1
line=; count=0
for word in "$git" "$@"; do
  count=$((count + 1)); export "CONVOKE_WORD$count=$word"; line="$line \\"\\$CONVOKE_WORD$count\\""
  case $word in --stdin|-p|--patch|*=-|-*F-|*/dev/stdin) input=1;; -) case $verb in checkout|switch|merge|rebase) ;; *) input=1;; esac;; esac
  case $verb in am|apply) [ "$count" -gt 1 ] && [ -f "$place/$word" ] && input=;; esac
done
if [ -n "$input" ]; then cat; fi >"$request/in"
export CONVOKE_IN_GIT="$request" CONVOKE_FOLDER="$(pwd)"
{ export -p; echo "umask $(umask)"; echo 'cd "$CONVOKE_FOLDER" && cd "$CONVOKE_IN_GIT" && exec <in >out 2>err && cd "$CONVOKE_FOLDER" || exit'
  echo "$line"; echo 'echo $? >"$CONVOKE_IN_GIT/exit"'; } >"$request/script"
: >"$request.ready"
answer=$inputs/answers/\${request##*/}
until [ -e "$answer" ]; do sleep 0.005; done
cat "$request/out" 2>/dev/null; cat "$request/err" "$answer" >&2 2>/dev/null
code=$(cat "$request/exit" 2>/dev/null)
[ "\${code:=1}" = 0 ] && [ -s "$answer" ] && code=1
rm -rf "$request" "$request.ready"
exit "$code"
`;
