-- An object is a few bytes to Lua and a megabyte to C, so dropped ones pile up unless the collector hears of that.
-- Makes and drops a thousand of each kind, with the collector left to itself, and watches C's memory, in host.c.
local prowl = require "prowl"

local host, pattern = ...
local ROUNDS, MEGABYTE = 1000, 2 ^ 20
-- Each stays in use for a few rounds, which makes it old to a generational collector.
local KEPT = 3

local function pillars(side)
  local grid = prowl.grid.new(3 * side + 1, 3 * side + 1)
  for i = 0, side * side - 1 do
    grid:set_blocked(i % side * 3 + 2 + i % 7 % 2, math.floor(i / side) * 3 + 2, true)
  end
  return assert(prowl.zone.from_grid(grid))
end

local hall = pillars(20)
local HALL, ROOM = hall:encode(), pillars(4):encode()

local function crowd()
  local made = prowl.crowd.new(hall, { defaults = { radius = 0.1, speed = 1 } })
  for i = 1, 300 do
    made:add { position = { i / 5, 0.5 } }
  end
  return made
end

local function fog()
  local made = prowl.fog.new { width = 512, height = 512 }
  for team = 1, 4 do
    made:add_explorer { position = { 9, 9 }, radius = 3, team = team }
  end
  made:update(0)
  return made
end

local CROWD, FOG = crowd():encode(), fog():encode()

-- Some are large at once, and some grow as they are used.
local KINDS = {
  { "zones", function() return prowl.zone.decode(HALL) end },
  { "prepared zones", function() return prowl.zone.decode(ROOM):prepare { clearance = 0.1 } end, rounds = 100 },
  {
    "zones with a clearance",
    function()
      local zone = prowl.zone.decode(ROOM)
      return zone:find_path(0.5, 0.5, 1, 1, { clearance = 0.1 }) and zone
    end,
    rounds = 100,
  },
  { "fields", function() return hall:field { 0.5, 0.5 } end, rounds = 100 },
  { "grids", function() return prowl.grid.new(1024, 1024) end },
  {
    "grids with costs",
    function()
      local grid = prowl.grid.new(256, 256)
      for i = 0, 63 do
        grid:set_cost(i % 8 * 32 + 1, math.floor(i / 8) * 32 + 1, 2)
      end
      return grid
    end,
  },
  { "fogs", fog },
  { "loaded fogs", function() return prowl.fog.decode(FOG) end },
  { "crowds", crowd },
  { "loaded crowds", function() return prowl.crowd.decode(CROWD, { zone = hall }) end },
}

local function held() return select(2, host.held()) end

local function measure(name, make, rounds)
  collectgarbage()
  collectgarbage()
  local base, heap = held(), collectgarbage "count" * 1024
  assert(make())
  local each, peak, in_use = held() - base, 0, {}
  for round = 1, rounds do
    in_use[round % KEPT + 1] = assert(make())
    peak = math.max(peak, held() - base)
  end
  -- A collector lets garbage grow to a few times the live heap, and takes a cycle or two to finalize it.
  local is_flat = peak <= 8 * (heap + each) + #in_use * each + 4 * MEGABYTE
  if pattern ~= "" or not is_flat then
    print(("%s: %d of %.2f MB peak at %.1f MB"):format(name, rounds, each / MEGABYTE, peak / MEGABYTE))
  end
  return is_flat, peak
end

local all_flat, highest = true, 0
for _, mode in ipairs(_VERSION == "Lua 5.4" and { "incremental", "generational" } or { "count" }) do
  collectgarbage(mode)
  for _, kind in ipairs(KINDS) do
    if kind[1]:find(pattern) then
      local is_flat, peak = measure(kind[1], kind[2], kind.rounds or ROUNDS)
      all_flat, highest = all_flat and is_flat, math.max(highest, peak)
    end
  end
end
print(("%s: dropped objects held %.1f MB at most"):format(jit and jit.version or _VERSION, highest / MEGABYTE))
assert(all_flat, "dropped objects pile up")
