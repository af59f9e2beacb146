local child = require "spec.monkey.child"
local collector = require "spec.monkey.collector"
local prowl = require "prowl"

local function new_room() return prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 9, height = 9 } } } end

describe("a callback that calls the same function without end #unix", function()
  local CALLS = {
    "grid:field { endless }",
    "zone:find_cover(1, 1, { { position = again } })",
    "zone:add_obstacle(endless)",
    "zone:find_paths { endless }",
    "prowl.zone.from_shapes { walkable = { endless } }",
  }
  for _, call in ipairs(CALLS) do
    it("raises in " .. call, function()
      -- Two megabytes of stack must do, but for the sanitizers' larger frames.
      local limit = os.getenv "LD_PRELOAD" and "" or "ulimit -s 2048;"
      local source = [[
        local prowl = require "prowl"
        local zone, grid = prowl.zone.load("data/keep.obj", { dimensions = 2 }), prowl.grid.new(4, 4)
        local endless = {}
        local function again() return %s end
        setmetatable(endless, { __index = again })
        print(pcall(again))
      ]]
      local succeeded, output = child.run_source(source:format(call), limit)
      assert.is_true(succeeded, output)
      assert.matches("stack overflow", output)
    end)
  end
end)

describe("a zone whose finalizer runs during a call", function()
  local NAME = ("a name too long to be shared "):rep(4)
  local ASK = {
    ["area:name"] = function(members) return members.area:name() end,
    ["link:kind"] = function(members) return members.link:kind() end,
    ["link:settings"] = function(members) return members.link:settings().kind end,
  }
  for name, ask in pairs(ASK) do
    it("gives the whole name or an error in " .. name, function()
      for delay = 0, 2 do
        local members = collector.queue(function()
          local zone = new_room()
          local area = zone:add_area(NAME, { x = 1, y = 1, radius = 1 })
          local link = zone:add_link { from = { 1, 1 }, to = { 8, 8 }, kind = NAME }
          for _ = 1, delay * collector.BATCH do
            collector.on_collection(function() end)
          end
          return { area = area, link = link }
        end)
        local ok, result = pcall(function()
          collector.hurry()
          return (ask(members))
        end)
        collector.relax()
        assert.is_true(ok and result == NAME or result:find "was collected" ~= nil, result)
      end
    end)
  end
end)

describe("a Path that a failed search was to fill", function()
  local keep, grid = assert(prowl.zone.load "data/keep.obj"), prowl.grid.new(4, 4, { blocked = true })
  keep:add_obstacle { x = 2, z = 2, radius = 0.5 }
  local FAILURES = {
    ["zone:find_path"] = function(into) return keep:find_path(-99, 0, 0, 5, 0, 5, { into = into }) end,
    ["zone:find_cover"] = function(into) return keep:find_cover(-99, 0, 0, { { 5, 0, 5 } }, { into = into }) end,
    ["grid:find_cells"] = function(into) return grid:find_cells(1, 1, 2, 2, { into = into }) end,
    ["grid:find_path"] = function(into) return grid:find_path(1, 1, 2, 2, { into = into }) end,
    ["job:result"] = function(into) return grid:start_search(1, 1, 2, 2, { into = into }):result() end,
  }
  for name, fail in pairs(FAILURES) do
    it("keeps its axes and its links in " .. name, function()
      local zone = new_room()
      local link = zone:add_link { from = { 1, 1 }, to = { 8, 8 }, cost = 0 }
      local flat, solid = zone:find_path(0, 0, 9, 9), keep:find_path(12, 0, 8, 40, 3, 25)
      local before = { flat:coordinates(), solid:coordinates() }
      assert.is_nil(fail(flat))
      assert.is_nil(fail(solid))
      assert.same(before, { flat:coordinates(), solid:coordinates() })
      assert.equal(link, flat:link(2))
    end)
  end
end)

describe("a list to fill that has gaps", function()
  it("is cleared only up to the first, however long it seems", function()
    local npc = prowl.world.new({ zone = new_room() }):spawn { position = { 1, 1 }, radius = 0.3, speed = 1 }
    local list = {}
    for power = 24, 0, -1 do
      list[2 ^ power] = {}
    end
    npc:contacts(list)
    assert.same({ nil, nil, {} }, { list[1], list[2], list[4] })
  end)
end)

describe("a sight polygon", function()
  it("is empty where the radius is too small to step round", function()
    local zone = new_room()
    assert.same({}, zone:sight_polygon(4, 4, 5e-324, -0.8, 5.8))
    assert.same({}, zone:sight_polygon(4, 4, 1e-322))
    assert.near(4, zone:sight_polygon(4, 4, 1e-307)[1], 1e-9)
  end)
end)

describe("a collector that the game has stopped", function()
  if _VERSION ~= "Lua 5.1" then return end
  it("stays stopped on LuaJIT, under a module built for any Lua 5.1 #unix", function()
    local program = [[collectgarbage "stop" require("prowl").grid.new(999, 999) print(collectgarbage "isrunning")]]
    local pipe = assert(io.popen("luajit -e '" .. program .. "'"))
    assert.equal("false", pipe:read())
    pipe:close()
  end)
end)
