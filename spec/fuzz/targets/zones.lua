-- Saved zones and their indexes. An input is JSON, or the bytes of an index for one of two meshes.
local exercise = require "spec.fuzz.exercise"
local inputs = require "spec.fuzz.inputs"
local prowl = require "prowl"

local function yard(radius)
  return assert(prowl.zone.from_shapes {
    walkable = { { x = 0, y = 0, width = 20, height = 12 } },
    obstacles = { { 3, 3, 6, 2, 5, 7 }, { x = 9, y = 5, width = 2, height = 3, see_through = true } },
    walls = radius == 0 and { { 14, 0, 14, 6, 17, 9 }, { 2, 10, 8, 10 } } or nil,
    areas = { water = { { x = 16, y = 0, width = 4, height = 2 } } },
    radius = radius,
  })
end

-- Each mesh's save without its index, by the checksum of the mesh with which the index opens.
local HOSTS, INDEXES = {}, {}
for i, zone in ipairs { yard(0), (assert(prowl.zone.load "data/keep.obj")) } do
  local before, index, after = zone:encode({ index = true }):match '^(.*"index":")(.-)(".*)$'
  INDEXES[i] = inputs.from_base64(index)
  HOSTS[INDEXES[i]:sub(9, 16)] = { before, after }
end

local function run_index(bytes)
  local host = HOSTS[bytes:sub(9, 16)] or HOSTS[INDEXES[1]:sub(9, 16)]
  local zone = exercise.loaded(prowl.zone.decode(host[1] .. inputs.to_base64(inputs.reseal(bytes)) .. host[2]))
  if not zone then return end
  for seed = 1, 20 do
    zone:find_path({ zone:random_point { seed = seed } }, { zone:random_point { seed = -seed } })
  end
  assert(prowl.zone.decode(assert(zone:encode { index = true })))
  return zone
end

return {
  run = function(bytes)
    if bytes:sub(1, 4) == "PRWI" then return run_index(bytes) end
    exercise.zone(prowl.zone.decode(bytes, #bytes % 8 == 0 and { dimensions = 2, scale = 3 } or nil))
  end,
  seeds = function()
    local furnished = yard(0)
    furnished:add_obstacle({ x = 12, y = 9, radius = 1 }, { id = 7, see_through = true })
    furnished:add_obstacle { x = 1, y = 1, width = 4, height = 4, holes = { { 2, 2, 3, 2, 3, 3 } } }
    furnished:add_link { from = { 13, 1 }, to = { 15, 1 }, both_ways = true, kind = "jump" }
    local saved = inputs.read_all("spec/fixtures/formats/saved-1.json")[1]
    local unindexed = saved:gsub(',%s*"index":".-"', "")
    return { saved, unindexed, furnished:encode(), yard(0.5):encode { precision = 1 }, INDEXES[1], INDEXES[2] }
  end,
  words = inputs.words(
    [[frame y_up z_up xy xz inset vertices triangles steps walls kinds triangle_kinds sight areas obstacles links
      last_id id order kind rings depths centre radius bottom top see_through position angle enabled from to cost
      both_ways]],
    "null true false [] {} 9007199254740992"
  ),
}
