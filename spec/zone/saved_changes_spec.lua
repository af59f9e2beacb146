-- A zone that was saved and restored is the same as one that never was, to the bit.
local helpers = require "spec.zone.helpers"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local seeded = require "spec.support.random"
local rectangle, room = helpers.rectangle, helpers.room

local function furnish(piece)
  piece:add_door(rectangle(8, 0, 0.3, 3), { id = "gate", keys = "iron" })
  piece:add_area("mud", rectangle(2, 2, 3, 3))
  return piece
end

local LEVELS = {
  ["2D"] = function() return room(16, 16, { obstacles = { { 3, 3, 6, 2, 5, 7 } }, radius = 0.3 }) end,
  ["3D"] = function() return meshes.loose({ meshes.slab(0.3, 0.3, 15.7, 15.7, 0, 0.2) }, { inset = 0.3 }) end,
}

local function change(zone, piece, random)
  local is_3d, shape = zone:info().dimensions == 3, helpers.random_shape(random, 24, random.chance(0.5))
  local function point(x, y) return is_3d and { x, 0, y } or { x, y } end
  local members, choice = {}, random.integer(1, 9)
  for member in zone:each() do
    members[#members + 1] = member
  end
  local member = members[random.integer(1, math.max(#members, 1))]
  if choice <= 2 then
    zone:add_ground(shape, { height = is_3d and 0.1 or nil, area = random.pick { "road", "ford" } })
  elseif choice == 3 then
    zone:attach(piece, { offset = point(16 * random.integer(-1, 1), 16 * random.integer(0, 1)) })
  elseif choice == 4 then
    zone:add_obstacle(shape, { angle = random.number() })
  elseif choice == 5 then
    zone:add_area(random.pick { "fire", "mud" }, shape)
  elseif choice == 6 then
    zone:add_link { from = point(1, random.number(1, 15)), to = point(15, 15), kind = "jump", capacity = 2 }
  elseif member and member:type() == "door" then
    member:set_state(random.pick { "open", "shut", "locked" })
  elseif member then
    member:remove()
  end
end

local function answers(zone)
  local list = { helpers.triangle_set(zone) }
  for seed = 1, 6 do
    local from = { zone:random_point { seed = seed } }
    local to = { zone:random_point { seed = -seed, near = from, radius = 3 * seed } }
    local path = zone:find_path(from, to, { costs = { fire = false }, keys = "iron" })
    list[#list + 1] = { from, to, zone:group(from), path and path:coordinates() or false }
  end
  return list
end

describe("a zone's saved changes", function()
  for name, level in pairs(LEVELS) do
    it("give the same zone, then and after more changes, in " .. name, function()
      for seed = 1, 3 * helpers.ROUNDS do
        local random, piece, zone, other = seeded(seed), furnish(level()), furnish(level()), furnish(level())
        for round = 1, 4 do
          for _ = 1, 6 do
            change(zone, piece, random)
            change(other, piece, random)
          end
          local saved, copy = zone:encode_changes(), assert(prowl.zone.decode(zone:encode()))
          assert.equal(other, other:restore_changes(saved))
          assert.equal(zone:encode(), copy:encode())
          assert.same(answers(zone), answers(copy))
          assert.same(answers(zone), answers(other))
          local fresh = assert(furnish(level()):restore_changes(saved))
          assert.equal(saved, fresh:encode_changes())
          for _, each in ipairs { zone, fresh } do
            change(each, piece, seeded(100 * seed + round))
          end
          assert.same(answers(zone), answers(fresh))
        end
      end
    end)
  end

  it("keep the handles of members that are still there, and drop the rest", function()
    local zone = room(16, 16)
    local door, tunnel = zone:add_door(rectangle(8, 0, 0.3, 16)), zone:add_ground(rectangle(16, 0, 4, 4))
    local saved, fire = zone:encode_changes(), zone:add_area("fire", rectangle(1, 1, 1, 1), { id = "fire" })
    door:set_state "open"
    assert(zone:restore_changes(saved))
    assert.same({ "shut", "ground", false }, { door:state(), tunnel:type(), (pcall(fire.name, fire)) })
  end)

  it("can be tried without being taken", function()
    local dug = room(16, 16)
    dug:add_ground(rectangle(16, 0, 4, 4))
    local zone = room(16, 16)
    local before = zone:encode()
    local _, distances = zone:restore_changes(dug:encode_changes(), { check = true, points = { 19, 1, 23, 1 } })
    assert.same({ 3, 7 }, distances)
    assert.equal(before, zone:encode())
  end)

  it("are refused when cut, damaged or from other axes, and nothing changes", function()
    local zone, random = furnish(room(16, 16)), seeded(1)
    assert(zone:attach(room(16, 16), { offset = { 16, 0 } }))
    local saved = zone:encode_changes()
    zone:add_ground(rectangle(-4, 0, 4, 4))
    local before = zone:encode()
    for _ = 1, 20 do
      local at = random.integer(1, #saved - 1)
      assert.is_nil(zone:restore_changes(saved:sub(1, at)))
      assert.is_nil(
        zone:restore_changes(saved:sub(1, at - 1) .. string.char((saved:byte(at) + 1) % 256) .. saved:sub(at + 1))
      )
    end
    assert.matches("other axes", select(2, zone:restore_changes(meshes.storeys():encode_changes())))
    assert.equal(before, zone:encode())
  end)
end)

describe("what a release saved", function()
  local function fixture(name) return assert(require("prowl.files").read("spec/fixtures/formats/" .. name)) end
  local ON_FOOT = { costs = { lift = false } }

  local function assert_changes(zone)
    assert.same({ true, false }, { zone:can_walk(7, 1, 11, 1), zone:contains(1, 7) })
    assert.near(18, helpers.length(zone, 1, 1, 19, 1, { costs = { lift = false, ["cost 3"] = 1 } }), 1e-9)
    assert.same({ 16, 0 }, { zone:get("yard"):offset() })
    local gate = { state = "locked", keys = { "iron", "master" }, open_time = 2, shut_behind = true }
    assert.same(gate, zone:get("yard/gate"):settings())
    assert.same({ false, true }, { zone:reachable(1, 1, 23, 1), zone:reachable(1, 1, 23, 1, { keys = "iron" }) })
    assert.is_false(zone:reachable(1, 1, 19, 1, { costs = { mud = false } }))
    assert.same({ false, true }, { zone:can_walk(18.5, 6, 20.5, 6), zone:can_see(18.5, 6, 20.5, 6) })
    assert.is_true(zone:reachable(1, 1, -3, 3, ON_FOOT))
    assert.is_false(zone:reachable(1, 1, -3, 3, { costs = { planks = false } }))
    assert.same({ "concealment", false }, { zone:get("bush"):type(), zone:can_see(11, 5, 15, 5) })
    local lift, rope = zone:get("lift"):settings(), zone:get("rope"):settings()
    assert.same({ 2, 3, 0.5, 0.75 }, { lift.capacity, lift.duration, rope.speed, zone:muffling().wall })
  end

  it("opens as a 2D zone of version 2", function()
    local zone = assert(prowl.zone.decode(fixture "saved-2.json"))
    assert_changes(zone)
    zone:get("yard"):remove()
    assert.same({ false, true }, { zone:contains(15.9, 1), zone:get "yard/gate" == nil })
  end)

  it("opens as a baked zone of version 2", function()
    local zone = assert(prowl.zone.decode(fixture "saved-2-baked.json"))
    assert.near(13, helpers.length(zone, -3, 0.25, 3, 10, 0, 3), 1e-6)
    assert.same({ false, false }, { zone:can_see(1, 1, 1, 6, 1, 1), zone:can_see(-3, 1, 1, -1, 1, 1) })
    meshes.assert_point({ 6, 1.5, 7 }, zone:clamp_step(6, 0, 2, 6, 0, 7))
    zone:get("west"):remove()
    assert.is_true(zone:can_see(-3, 1, 1, -1, 1, 1))
  end)

  it("restores as changes of version 1", function()
    local grid = prowl.grid.from_rows({ "....#...", "....#...", "....#...", "....#..." }, { cell_size = 2 })
    local zone = assert(prowl.zone.from_grid(grid, { radius = 0.25, follow = true }))
    assert_changes(assert(zone:restore_changes(fixture "saved-changes-1.bin")))
    assert.same({ false, true, 3 }, { grid:is_blocked(5, 1), grid:is_blocked(1, 4), grid:cost(2, 1) })
  end)
end)
