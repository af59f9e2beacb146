-- lua spec/replay/run.lua LABEL THREADS..., from the project's root, fails unless each replay has the pinned hash.
-- With the label --pin it writes the hash instead.
package.path = "./?.lua;" .. package.path
local play = require "spec.replay.play"

local PIN = "spec/replay/hash.txt"

if arg[1] == "--pin" then
  local line = table.concat({ play(1) }, ": ")
  local file = assert(io.open(PIN, "wb"))
  assert(file:write(line, "\n"))
  assert(file:close())
  print(line)
  return
end

local pinned, pinned_parts = io.lines(PIN)():match "^(%x+): (.*)"
assert(arg[2], "name the build, and give at least one number of threads")
for i = 2, #arg do
  local hash, parts = play(tonumber(arg[i]))
  print(("%s  %s, threads: %s"):format(hash, arg[1], arg[i]))
  if hash ~= pinned then
    local advice = "If results were meant to change, run 'make pin-replay'."
    error(("the replay differs.\n  pinned: %s\n  played: %s\n%s"):format(pinned_parts, parts, advice), 0)
  end
end
