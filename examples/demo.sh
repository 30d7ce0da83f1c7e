#!/bin/sh
# Walks a copy of the sample project through the whole loop.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/shop" "$work/shop"
cd "$work/shop"
export HF_HUB_OFFLINE=1 # so that `init` fetches no model
# The demo plays the person too, even if an agent runs it.
unset AIOSON_RUNTIME_HOOK CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION CODEX_SESSION_ID \
  CODEX_THREAD_ID COPILOT_AGENT_SESSION_ID COPILOT_CLI GEMINI_CLI OPENCODE

say() { printf '\n# %s\n' "$1"; }
show() { printf '$ %s\n' "$1"; eval "$1" 2>&1; }

say "Two agent sessions left devlogs."
show 'aioson devlog:process'

say "A third session loads its rules, and meets one of those lessons again."
show 'aioson context:load --target=rule:money --agent=dev --feature=checkout --verbose'
show 'aioson learning:add --title="Run migrations before seeding" --evidence="CI failed on a fresh database." --agent=dev --feature=checkout'

say "A later session is reminded of it, unasked: on its task, or on the error."
show 'aioson context:recall --task="write a script that seeds the staging database" --session=later'
show 'aioson context:recall --error="seed failed: relation orders does not exist on fresh database" --session=other'
show 'aioson context:recall --task="thanks, go on" --session=later'

say "The log has exactly what that session was told."
show 'aioson context:history --session=later'

say "Closing the feature turns what three sessions saw into a rule."
show 'aioson feature:close --slug=checkout --verdict=PASS'
show 'cat .aioson/rules/run-migrations-before-seeding.md'

say "Search takes words or whole questions."
show 'aioson memory:search "why does the seed fail on a new database?"'

say "A person archives a rule, and thinks again."
show 'aioson memory:archive --id=rule:session-cookies --reason="Baskets moved to the server"'
show 'aioson memory:restore --id=rule:session-cookies --reason="The old app still needs it"'
show 'aioson memory:history --id=rule:session-cookies'

say "All of it is in one log, which anyone can check."
show 'aioson events:export > history.jsonl && tail -n 1 history.jsonl'
show 'aioson events:verify --from=history.jsonl'
show 'aioson doctor'

say "With one flag and plain git, a second clone knows the lesson too."
git init -q
show 'aioson init --team 2> /dev/null | tail -n 7'
show 'aioson team:sync --yes | tail -n 1'
git add -A
git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false commit -qm "Share the memory"
show 'git clone -q . ../second && cd ../second'
cd "$work/second"
show 'aioson learning:show --id=run-migrations-before-seeding'
