-- lua spec/monkey/run.lua FIRST_SEED LAST_SEED [trace] runs the monkey from the project's root. It fails if a result is
-- NaN, or if some function succeeded with none of several seeds. `trace` prints each call before it is made.
package.path = "./?.lua;" .. package.path

-- Some versions of LuaJIT hang where a finalizer enters a compiled `pairs` loop, with or without Prowl.
-- This comes before any `require`, since what is already compiled stays so.
if jit then jit.off() end

local Monkey = require "spec.monkey.monkey"
local catalogue = require "spec.monkey.catalogue"

local STEPS, AMBUSHES, COLLECTED_STEPS, DEATHS, LAST_TRIES = 4000, 100, 50, 100, 50

local first, last = tonumber(arg[1]) or 1, tonumber(arg[2] or arg[1]) or 1
local probe = require "probe"
local record = { succeeded = {}, errors = {}, faults = {}, calls = 0, interruptions = 0, deaths = 0 }
record.scratch_file, record.new_buffer = os.tmpname(), probe.new_buffer

local function show(value, depth)
  if type(value) == "string" then return ("%q"):format(value:sub(1, 30)) end
  if type(value) ~= "table" or getmetatable(value) or depth > 3 then return (select(2, pcall(tostring, value))) end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = #parts < 12 and show(key, 4) .. "=" .. show(item, depth + 1) or nil
  end
  return "{" .. table.concat(parts, " ") .. "}"
end

if arg[3] == "trace" then
  function record.trace(depth, name, arguments)
    local indent = ("  "):rep(depth)
    io.stderr:write(indent, name, " ", show(arguments, 0), "\n")
  end
end

-- A world prints the script errors that nothing handles.
_G.print = function() end

local function run(seed)
  local monkey = Monkey.new(seed, record)
  for step = 1, STEPS do
    monkey:step()
    if step % (STEPS / AMBUSHES) == 0 then monkey:step_in_ambush() end
    if step > STEPS - COLLECTED_STEPS then collectgarbage() end
  end
  -- Some functions seldom get arguments with which they can succeed.
  for _, entry in ipairs(catalogue.entries) do
    for try = 1, LAST_TRIES do
      if record.succeeded[entry.name] then break end
      if try % 10 == 0 then monkey:clear() end
      monkey:attempt(entry)
    end
  end
  local last_stages = monkey.stages
  for death = 1, DEATHS do
    local entry = catalogue.entries[(seed * DEATHS + death) % #catalogue.entries + 1]
    monkey:step_while_dying(entry, monkey.random.pick { 0, 0, 1, 1, 2, 3, 5 })
  end
  return last_stages
end

for seed = first, last do
  io.stderr:write("seed ", seed, "\n")
  _G.left_for_closing = run(seed)
end
os.remove(record.scratch_file)

local problems = {}
for fault in pairs(record.faults) do
  problems[#problems + 1] = fault
end
for _, entry in ipairs(catalogue.entries) do
  if last > first and not record.succeeded[entry.name] then
    problems[#problems + 1] = ("%s never succeeded; see calls.lua (%s)"):format(
      entry.name,
      record.errors[entry.name] or ""
    )
  end
end
if record.deaths == 0 then problems[#problems + 1] = "no object was collected during a call" end
assert(#problems == 0, table.concat(problems, "\n"))
io.write(
  ("%d calls of %d functions, %d interruptions, %d deaths\n"):format(
    record.calls,
    #catalogue.entries,
    record.interruptions,
    record.deaths
  )
)
