-- Geometry that comes and goes in a baked level, held to a fresh bake.
local prowl = require "prowl"
local raises = require "spec.support.raises"

if not pcall(require, "prowl_bake") then return pending "rebaking: prowl_bake is not built" end

local OPTIONS = { radius = 0.4, height = 1.8, cell_size = 0.2, tile_size = 32 }
local FLOOR = { 0, 0, 24, 24, -1, 0 }

-- Each box is x, z, far x, far z, bottom and top.
local function boxes(list)
  local level = { vertices = {}, faces = {} }
  for _, box in ipairs(list) do
    local first = #level.vertices
    for i = 0, 7 do
      local x, z = box[i % 4 < 2 and 1 or 3], box[(i + 1) % 4 < 2 and 2 or 4]
      level.vertices[first + i + 1] = { x, box[i < 4 and 5 or 6], z }
    end
    for face in ("5678 1265 2376 3487 4158"):gmatch "%d+" do
      local corners = {}
      for i = 1, 4 do
        corners[i] = first + face:byte(i) - 48
      end
      table.insert(level.faces, corners)
    end
  end
  return level
end

local function bake(list) return assert(prowl.zone.bake(boxes(list), OPTIONS)) end

local function assert_alike(expected, zone)
  assert.near(expected:info().area, zone:info().area, 1e-6)
  for seed = 1, 20 do
    local from, to = { expected:random_point { seed = seed } }, { expected:random_point { seed = seed + 50 } }
    local path, again = expected:find_path(from, to), zone:find_path(from, to)
    assert.near(path and path:length() or -1, again and again:length() or -1, 1e-6)
    from[2], to[2] = from[2] + 1, to[2] + 1
    assert.equal(expected:can_see(from, to), zone:can_see(from, to))
  end
end

describe("a baked level that changes", function()
  for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 2 do
    it("is what a fresh bake gives, seed " .. seed, function()
      local state = seed * 7919
      local function random(most)
        state = state * 16807 % 2147483647
        return most * state / 2147483647
      end
      local zone, list, handles = bake { FLOOR }, { FLOOR }, { false }
      for step = 1, 8 do
        local options = { background = step % 2 == 0 }
        if #list > 1 and random(3) < 1 then
          local index = 2 + math.floor(random(#list - 1))
          table.remove(list, index)
          assert(table.remove(handles, index):remove(options))
        else
          local x, z, bottom = random(16), random(16), random(2) < 1 and 0 or random(3)
          table.insert(list, { x, z, x + 0.3 + random(7), z + 0.3 + random(7), bottom, bottom + random(2) })
          handles[#list] = assert(zone:add_geometry(boxes { list[#list] }, options))
        end
        if step % 4 == 0 then
          assert.is_true(zone:update_geometry(true))
          assert_alike(bake(list), zone)
        end
      end
    end)
  end

  it("gains a bridge that reaches past its edge, and loses it", function()
    local zone = bake { FLOOR }
    local pier = assert(zone:add_geometry(boxes { { 0, 0, 20, 3, -0.5, 0 } }, { offset = { -19, 0, 5 } }))
    assert.near(28, assert(zone:find_path(10, 0, 6.5, -18, 0, 6.5)):length(), 1e-9)
    assert(pier:remove())
    assert_alike(bake { FLOOR }, zone)
    raises("was removed", function() pier:remove() end)
  end)

  it("is baked in the background while a world runs", function()
    local zone = bake { FLOOR }
    local world = prowl.world.new { zone = zone }
    assert(zone:add_geometry(boxes { { 10, 0, 11, 24, 0, 3 } }, { background = true }))
    local deadline = os.time() + 20
    while zone:reachable(2, 0, 2, 20, 0, 2) and os.time() < deadline do
      world:update(0.01)
    end
    assert.is_false(zone:reachable(2, 0, 2, 20, 0, 2))
  end)

  it("comes back with a world's save, and goes on changing", function()
    local wall, crate = { 10, 0, 11, 20, 0, 3 }, { 11, 5, 13, 7, 0, 1 }
    local first, second = prowl.world.new { zone = bake { FLOOR } }, prowl.world.new { zone = bake { FLOOR } }
    assert(first.zone:add_geometry(boxes { wall }, { id = "wall" }))
    assert(second:restore(assert(first:encode())))
    assert_alike(first.zone, second.zone)
    assert(second.zone:add_geometry(boxes { crate }))
    assert_alike(bake { FLOOR, wall, crate }, second.zone)
    assert(second.zone:get_geometry("wall"):remove())
    assert_alike(bake { FLOOR, crate }, second.zone)
  end)

  it("says what to use on a zone that was not baked", function()
    local zone = assert(prowl.zone.load "data/keep.obj")
    raises("use add_obstacle or add_ground", function() zone:add_geometry(boxes { FLOOR }) end)
  end)
end)
