-- Runs Lua source in a child of this interpreter, under caps on its memory and its processor time.
local assert = require "luassert"

local child = {}

local SECONDS = 60 -- a hundred times what most cases take, so that only runaway work meets it

-- The sanitizers reserve terabytes of addresses, and only Linux enforces the cap on them.
child.can_cap = package.config:sub(1, 1) == "/"
  and not os.getenv "LD_PRELOAD"
  and require("lfs").attributes "/proc/self" ~= nil

local interpreter = 0
while arg[interpreter - 1] do
  interpreter = interpreter - 1
end

local function quote(word) return "'" .. word:gsub("'", "'\\''") .. "'" end

local FRAME = [[
local prowl, make = require "prowl", require "spec.limits.inputs"
local ran, result, message = pcall(function() %s end)
io.write(ran and result and "done: " or "refused: ", tostring(result or message))
]]

-- Gives "done: RESULT" or "refused: MESSAGE". The child must end by itself.
function child.run(megabytes, source)
  local command = ('(ulimit -c 0 && ulimit -t %d && ulimit -v %d && exec %s -e %s) 2>&1; echo " exit $?"'):format(
    SECONDS,
    megabytes * 1024,
    quote(arg[interpreter]),
    quote(FRAME:format(source))
  )
  local pipe = assert(io.popen(command))
  local output = pipe:read "*a"
  pipe:close()
  return (assert(output:match "^(.*) exit 0\n$", output))
end

-- One spec for each { title, source, part of the output [, megabytes = ] }. `outcome` is "done" or "refused".
-- Those that need a gigabyte take seconds, all in C, so one Lua runs them.
function child.cases(it, outcome, megabytes, cases)
  for _, case in ipairs(child.can_cap and cases or {}) do
    local cap = case.megabytes or megabytes
    if cap < 1024 or _VERSION ~= "Lua 5.1" then
      it(case[1], function()
        local output = child.run(cap, case[2])
        assert.matches("^" .. outcome, output)
        assert.matches(case[3], output, 1, true)
      end)
    end
  end
end

return child
