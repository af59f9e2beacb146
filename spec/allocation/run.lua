-- Fails each allocation of each case in turn: C's once, C's from then on, and Lua's from then on. It runs in host.c.
--
-- A case has `make()`, which gives a subject; `act(subject)`, the call under test, which gives something true; and
-- `look(subject, result)`, which describes both as a string. Either the call succeeds as it always does, or it
-- raises "not enough memory", the subject looks as it did, and a second call succeeds. Nothing may leak.
-- A call that may get part of the way has `settle(subject)`, and only what it settles to is compared.
local host, pattern = ...

-- LuaJIT 2.1.0-beta3 can crash when its allocator fails within a compiled trace.
if jit then jit.off() end

local FAILURES = { "once", "for good", "lua" }

local function blocks_after_collecting()
  collectgarbage()
  collectgarbage()
  return (host.held())
end

local function outcome(case, subject, result)
  if case.settle then case.settle(subject) end
  return case.look(subject, result)
end

local function expect(wanted, got, complaint)
  if wanted == got then return end
  local at = 1
  while wanted:byte(at) == got:byte(at) do
    at = at + 1
  end
  local function excerpt(text) return (text:sub(math.max(1, at - 30), at + 30):gsub("[^ -~]", "?")) end
  error(("%s '%s' instead of '%s'"):format(complaint, excerpt(got), excerpt(wanted)), 0)
end

-- Gives whether the call got as far as the allocation that fails.
local function try(case, failure, granted, before, after)
  local subject = case.make()
  -- Lua drops a finalizer that it has no memory to call, so the garbage of earlier tries goes first.
  if failure == "lua" then blocks_after_collecting() end
  local refused, ok, result, message = host.attempt(failure, granted, case.act, subject)
  if not ok then
    assert(refused and tostring(result):find "not enough memory$", result)
    -- Looking fills caches, so it would hide from every second call what the first left half done.
    if not case.settle and failure ~= "for good" then expect(before, case.look(subject), "a failed call left") end
    result, message = case.act(subject)
  end
  assert(result, message)
  expect(after, outcome(case, subject, result), ok and "the call gave" or "a second call gave")
  return refused
end

local function expectations(case)
  local subject = case.make()
  return case.look(case.make()), outcome(case, subject, (assert(case.act(subject))))
end

local function run(case)
  local before, after = expectations(case)
  local total = 0
  for _, failure in ipairs(case.failures or FAILURES) do
    local held, granted = blocks_after_collecting(), 0
    repeat
      local ok, refused = pcall(try, case, failure, granted, before, after)
      if not ok then return nil, ("allocation %d (%s): %s"):format(granted + 1, failure, refused) end
      granted = granted + 1
    until not refused
    local leaked = blocks_after_collecting() - held
    if leaked ~= 0 then return nil, ("%d blocks leaked (%s)"):format(leaked, failure) end
    total = total + granted - 1
  end
  if total == 0 then return nil, "it allocates nothing, so nothing was tried" end
  return total
end

local cases, total, failed = 0, 0, 0
for _, part in ipairs { "loading", "zones", "grids", "members", "senses", "worlds", "squads" } do
  for _, case in ipairs(require("spec.allocation." .. part)) do
    if case.name:find(pattern) then
      local started = os.clock()
      local ran, count, problem = pcall(run, case)
      if not ran then
        count, problem = nil, count
      end
      if pattern ~= "" or problem then
        print(("%s: %s"):format(case.name, problem or ("%d failures in %.2f s"):format(count, os.clock() - started)))
      end
      cases, total, failed = cases + 1, total + (count or 0), failed + (count and 0 or 1)
    end
  end
end
print(("%d allocations failed in %d cases, in %.0f s"):format(total, cases, os.clock()))
assert(cases > 0 and failed == 0, failed .. " cases went wrong")
