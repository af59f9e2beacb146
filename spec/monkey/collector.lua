-- Makes finalizers run in the middle of a call, on any of the three Luas.
local collector = {}

-- Each step of the collector runs about this many finalizers.
collector.BATCH = 10

-- Makes garbage whose finalizer is `action`. Later garbage is finalized first.
function collector.on_collection(action)
  if newproxy then
    getmetatable(newproxy(true)).__gc = action
  else
    setmetatable({}, { __gc = action })
  end
end

local function use_small_steps()
  if newproxy then
    collectgarbage("setstepmul", 100)
  else
    collectgarbage("incremental", 200, 4, 1)
  end
end

-- `fill` makes garbage, and may give a value to bring back to life. The collector is then stepped until it has begun on
-- that garbage's finalizers, and stopped. This gives the value, whose own finalizers are still to come.
function collector.queue(fill)
  local revived, has_begun
  -- A coroutine's stack goes with it, so no stale slot holds the garbage.
  coroutine.wrap(function()
    collectgarbage()
    collectgarbage "stop"
    local value = fill()
    for _ = 1, collector.BATCH do
      collector.on_collection(function() end)
    end
    collector.on_collection(function()
      revived, has_begun = value, true
    end)
  end)()
  use_small_steps()
  repeat
    collectgarbage("step", 0)
  until has_begun
  collectgarbage "stop"
  return revived
end

-- From now on the collector takes a step wherever it may.
function collector.hurry()
  collectgarbage "restart"
  -- Lua 5.1 and LuaJIT do so only while they are in debt, which a table that grows runs up without taking a step.
  local debt = {}
  for i = 1, newproxy and 8192 or 0 do
    debt[i] = i
  end
  return debt
end

-- Runs the finalizers that are left, and puts the usual settings back.
function collector.relax()
  if newproxy then
    collectgarbage("setstepmul", 200)
  else
    collectgarbage("incremental", 200, 100, 13)
  end
  collectgarbage "restart"
  collectgarbage()
end

return collector
