local maze = require "spec.path.maze"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SIDE = 8

local function cell_shape(cell) return { x = cell % SIDE, y = math.floor(cell / SIDE), width = 1, height = 1 } end

describe("paths after crates, doors and ground have come and gone", function()
  for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 4 do
    it("match a visibility graph, seed " .. seed, function()
      local random, rock, walkable, members = seeded(seed), {}, {}, {}
      for cell = 0, SIDE * SIDE - 1 do
        rock[cell] = cell > 0 and random.chance(0.3)
        if not rock[cell] then walkable[#walkable + 1] = cell_shape(cell) end
      end
      local zones = {}
      for i = 1, 2 do
        zones[i] = assert(prowl.zone.from_shapes { walkable = walkable })
      end
      local options = { keys = seed % 2 == 0 and "gold" or nil }
      local function is_blocked(x, y)
        local cell = y * SIDE + x
        if rock[cell] then return members[cell] ~= "ground" end
        return members[cell] == "crate" or (members[cell] == "door" and not options.keys)
      end
      local function change(cell)
        local kind = not members[cell] and (rock[cell] and "ground" or random.pick { "crate", "crate", "door" }) or nil
        for _, zone in ipairs(zones) do
          local id = "cell " .. cell
          if kind == "ground" then assert(zone:add_ground(cell_shape(cell), { id = id })) end
          if kind == "crate" then assert(zone:add_obstacle(cell_shape(cell), { id = id })) end
          if kind == "door" then assert(zone:add_door(cell_shape(cell), { id = id, keys = "gold" })) end
          if not kind then zone:get(id):remove() end
        end
        members[cell] = kind
      end
      local cells = {}
      for i = 1, 12 do
        cells[i] = random.integer(1, SIDE * SIDE - 1)
      end
      for round = 1, 8 do
        if round % 2 == 1 then zones[2]:prepare(options) end
        for _ = 1, random.integer(1, 3) do
          change(random.pick(cells))
        end
        local level = maze.new(random, SIDE, is_blocked)
        local points = maze.points(level, random, 8)
        local shortest = maze.oracle(level, points)
        for _, from in ipairs(points) do
          local field = assert(zones[1]:field(from, options))
          for _, to in ipairs(points) do
            local length = shortest(from, to)
            local path, prepared = zones[1]:find_path(from, to, options), zones[2]:find_path(from, to, options)
            assert((path ~= nil) == (length < math.huge) and (prepared ~= nil) == (path ~= nil))
            if path then
              assert(math.abs(path:length() - length) < 1e-6 and math.abs(field:distance(to) - length) < 1e-6)
              assert(table.concat(path:coordinates(), " ") == table.concat(prepared:coordinates(), " "))
            end
          end
        end
      end
    end)
  end
end)

describe("paths across seams", function()
  it("take a shortcut through a piece that is attached after preparing, until it is removed", function()
    local zone = assert(prowl.zone.from_shapes {
      walkable = { { x = 0, y = 0, width = 30, height = 30 } },
      obstacles = { { x = 10, y = 0, width = 10, height = 28 } },
    }):prepare()
    local round = zone:find_path(5, 1, 25, 1):length()
    local piece = assert(prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 10, height = 2 } } })
    local tunnel = assert(zone:attach(piece, { offset = { 10, 3 } }))
    assert.near(10 + 2 * math.sqrt(29), zone:find_path(5, 1, 25, 1):length(), 1e-9)
    assert.is_true((zone:prepare():is_prepared()))
    tunnel:remove()
    assert.is_false((zone:is_prepared()))
    assert.equal(round, zone:find_path(5, 1, 25, 1):length())
    assert.equal(round, zone:prepare():find_path(5, 1, 25, 1):length())
  end)
end)

describe("paths through doors", function()
  local function length(zone, options)
    local path, reason = zone:find_path(2, 5, 18, 5, options)
    assert.equal(path ~= nil, zone:reachable(2, 5, 18, 5, options))
    assert.equal(path and path:length(), (zone:field({ 18, 5 }, options):distance(2, 5)))
    return path and path:length() or reason
  end
  local function hall(door)
    local zone = assert(prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 20, height = 10 } } })
    return zone, assert(zone:add_door({ x = 9, y = -1, width = 1, height = 12 }, door))
  end

  it("pass a shut one, unless the body opens no doors", function()
    assert.equal(16, length(hall { state = "shut" }, {}))
    assert.equal("unreachable", length(hall { state = "shut" }, { doors = false }))
    assert.equal(16, length(hall { state = "open" }, { doors = false }))
  end)

  it("pass a locked one only with its key", function()
    local zone, door = hall { state = "locked", keys = { "gold", "master" } }
    assert.equal("unreachable", length(zone:prepare()))
    assert.equal("unreachable", length(zone, { keys = "iron" }))
    assert.equal(16, length(zone, { keys = { "iron", "master" } }))
    door:set_state "open"
    assert.equal(16, length(zone))
  end)
end)
