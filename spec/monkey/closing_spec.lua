local child = require "spec.monkey.child"

local START_WORK = [[
  local function start_work(prowl)
    local pillars = {}
    for i = 0, 399 do
      pillars[i + 1] = { x = i % 20 * 5 + i % 3, y = math.floor(i / 20) * 5 + i % 2, width = 1, height = 1 }
    end
    local field = { x = -5, y = -5, width = 110, height = 110 }
    local zone = prowl.zone.from_shapes { walkable = { field }, obstacles = pillars }
    local crowd = prowl.crowd.new(zone, { threads = 3 })
    local fog = prowl.fog.new { zone = zone, async = true, threads = 3, mode = "accurate" }
    for i = 1, 40 do
      local agent = crowd:add { position = { 2 * i, -2 }, radius = 0.3, speed = 9 }
      agent:move_to(50, 102)
      fog:add_explorer { agent = agent, radius = 100 }
    end
    zone:prepare { background = true }
    for _ = 1, 3 do
      crowd:update(0.05)
      fog:update(0.05)
    end
    io.write "started "
    return zone, crowd, fog, zone:start_prepare { clearance = 0.2 }
  end
  -- Whatever is finalized after the module would be unloaded.
  local function at_close(action)
    local holder = newproxy and newproxy(true) or setmetatable({}, { __gc = action })
    if newproxy then getmetatable(holder).__gc = action end
    _G[holder] = true
  end
]]

-- Lua does not finalize what is made while it closes.
local MAY_LEAK = "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 TSAN_OPTIONS=$TSAN_OPTIONS:report_thread_leaks=0"

local function assert_survives(expected, source, environment)
  local succeeded, output = child.run_source(START_WORK .. source, environment)
  assert.is_true(succeeded, output)
  assert.matches(expected, output, 1, true)
end

describe("closing the Lua state #unix #threads", function()
  it("ends background work", function() assert_survives("started", [[kept = { start_work(require "prowl") }]]) end)

  it("survives work that a finalizer starts meanwhile", function()
    local source = [[
      at_close(function() local start = os.clock() repeat until os.clock() > start + 0.05 end)
      local prowl = require "prowl"
      at_close(function() start_work(prowl) end)
    ]]
    assert_survives("started", source, MAY_LEAK)
  end)

  it("lets a finalizer that is older than the module call it", function()
    local source = [[
      local prowl, zone
      at_close(function()
        io.write(select(2, pcall(zone.contains, zone, 1, 1)), " ")
        prowl.zone.bake { vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 9, 0, 0 } }, faces = { { 1, 2, 3 } } }
        io.write "baked"
      end)
      prowl = require "prowl"
      pcall(require, "prowl_bake")
      zone = start_work(prowl)
    ]]
    assert_survives("this Zone was collected; a finalizer must not keep it baked", source, MAY_LEAK)
  end)
end)
