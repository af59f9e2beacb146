-- Levels that carry their AI, from each editor.
local helpers = require "spec.building.helpers"
local inputs = require "spec.fuzz.inputs"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local load, refused = prowl.level.load, helpers.refused

local function run(level, seconds, each)
  for _ = 1, seconds * 10 do
    level.world:update(0.1)
    if each then each() end
  end
end

-- Runs until the NPC has come near each point in turn.
local function visits(level, npc, points, near)
  local next_point = 1
  run(level, 30, function()
    if points[next_point] and npc:distance_to(points[next_point]) < near then next_point = next_point + 1 end
  end)
  return next_point > #points
end

-- Two rooms, of 10 by 10 tiles together, with a doorway in the wall between them.
local function rooms(objects)
  for i, object in ipairs(objects) do
    object.id = i
  end
  local walls = { { x = 80, y = 0, width = 8, height = 64 }, { x = 80, y = 96, width = 8, height = 64 } }
  local layers = { { name = "Walls", objects = walls }, { name = "Things", objects = objects } }
  return { width = 10, height = 10, tilewidth = 16, tileheight = 16, layers = layers }
end

local function point(class, name, x, y, properties)
  return { type = class, name = name, x = x, y = y, point = true, properties = properties }
end

local function door(properties)
  return { type = "Door", name = "gate", x = 80, y = 64, width = 8, height = 32, properties = properties }
end

local function line(class, name, properties, x, y, ...)
  local object, rest = { type = class, name = name, x = x, y = y, properties = properties }, { ... }
  object.polyline = { { x = 0, y = 0 } }
  for i = 1, #rest, 2 do
    table.insert(object.polyline, { x = rest[i] - x, y = rest[i + 1] - y })
  end
  return object
end

describe("a Tiled level", function()
  it("gives the manor's people, and hands over what Prowl does not know", function()
    local level = assert(load("data/manor.tmx", { fog = true }))
    assert.same({ 4, level.named.hero }, { level.world:count(), level.player })
    local key = level.objects[1]
    assert.same({ 3, "pickup", { opens = "vault" } }, { #level.objects, key.class, key.properties })
    level.player:set { ignored = true }
    assert.is_true(visits(level, level.named.gardener, { { 152, 40 }, { 152, 120 }, { 72, 120 }, { 72, 40 } }, 8))
    assert.is_false(level.player:can_reach(level.named.crown))
    assert.is_true(level.named.steward:can_reach(level.named.crown))
  end)

  it("walks a guard to and fro along a line that it is drawn as, or that it names", function()
    local level = assert(load(rooms {
      line("guard", "west", nil, 20, 20, 60, 20, 60, 140),
      point("Guard", "east", 120, 80, { Route = "Beat" }),
      line("", "beat", nil, 110, 20, 140, 140),
    }))
    assert.is_true(visits(level, level.named.west, { { 60, 140 }, { 60, 20 }, { 20, 20 } }, 8))
    assert.is_true(visits(level, level.named.east, { { 140, 140 }, { 110, 20 } }, 8))
  end)

  it("tells a route from a door of the same name", function()
    local level = assert(load(rooms {
      door(),
      line("route", "gate", nil, 110, 20, 140, 140),
      point("guard", "east", 120, 80, { route = "gate" }),
    }))
    assert.is_true(visits(level, level.named.east, { { 140, 140 }, { 110, 20 } }, 8))
    assert.equal("door", level.zone:get("gate"):type())
  end)

  it("has guards that go for the player", function()
    local level = assert(load(rooms { point("guard", "guard", 10, 20), point("player", "", 70, 20) }))
    run(level, 5)
    assert.is_true(level.named.guard:distance_to(level.player) < 20)
  end)

  it("has doors that stop sight, and all who lack their key", function()
    for properties, expected in pairs {
      [{}] = { true, true, false },
      [{ open = true }] = { true, true, true },
      [{ state = "Locked" }] = { false, false, false },
      [{ key = "iron" }] = { false, true, false },
      [{ key = "iron", locked = "yes" }] = { false, true, false },
      [{ see_through = true, locked = true }] = { false, false, true },
    } do
      local holder = point("npc", "holder", 20, 20, { keys = "brass, iron" })
      local level = assert(load(rooms { door(properties), point("npc", "other", 20, 140), holder }))
      local named, beyond = level.named, { 140, 80 }
      local sees = level.zone:can_see(40, 80, 140, 80)
      assert.same(expected, { named.other:can_reach(beyond), named.holder:can_reach(beyond), sees })
    end
  end)

  it("has links, areas and concealment", function()
    local level = assert(load(rooms {
      door { locked = true },
      line("link", "window", { both_ways = false }, 70, 20, 100, 20),
      { type = "area", name = "mud", x = 100, y = 100, width = 60, height = 20, properties = { cost = "false" } },
      point("npc", "cook", 130, 80),
      { type = "concealment", name = "reeds", x = 0, y = 100, width = 80, height = 30 },
    }))
    local zone = level.zone
    assert.near(120, zone:find_path(20, 20, 140, 20):length(), 1e-9)
    assert.is_nil(zone:find_path(140, 20, 20, 20))
    assert.is_true(assert(zone:find_path(130, 90, 130, 130, { costs = { mud = false } })):length() > 70)
    assert.same({ mud = false }, level.named.cook.agent:settings().costs)
    assert.is_false(zone:can_see(40, 20, 40, 125))
    assert.equal(zone:get "reeds", level.named.reeds)
  end)

  it("has smart objects, which NPCs are told to use", function()
    local level = assert(load(
      rooms {
        point("Smart Object", "Bed", 84, 20, { duration = 60 }),
        line("bench", "", { duration = 60 }, 120, 140, 140, 140),
        point("npc", "sleeper", 20, 140, { use = "Bed" }),
        point("npc", "first", 20, 20, { use = "bench" }),
        point("guard", "second", 40, 20, { use = "bench" }),
      },
      { classes = { bench = "smart_object" } }
    ))
    run(level, 10)
    local world, named = level.world, level.named
    local bench = world:object(world:objects()[2])
    assert.equal("sleeper", world:object(named.Bed).slots[1].user)
    assert.is_true(named.sleeper:distance_to(84, 20) < 16)
    assert.same({ first = true, second = true }, { [bench.slots[1].user] = true, [bench.slots[2].user] = true })
  end)

  it("has squads, with leaders and roles", function()
    local level = assert(load(rooms {
      point("guard", "sam", 20, 20, { squad = "watch", role = "lookout" }),
      point("guard", "sergeant", 20, 140, { squad = "watch", leader = true }),
      point("guard", "sid", 40, 20, { squad = "watch", role = "lookout" }),
      point("squad", "watch", 0, 0, { news = "Radio", tokens = 1 }),
    }))
    local members, leader = level.world:squad "watch"
    assert.same({ 3, "sam", "sid" }, { #members, leader:holder "lookout", level.named.sid:holder "lookout" })
    assert.equal(level.named.sergeant, leader)
    refused("needs the property 'squad'", load(rooms { point("guard", "", 20, 20, { leader = true }) }))
    refused("'news'", load(rooms { point("squad", "watch", 0, 0, { news = "pigeon" }) }))
  end)

  it("reads lengths in pixels and angles in degrees, however they are typed", function()
    local map =
      rooms { point("guard", "guard", 20, 20, { Speed = "12,5", heading = 90, ["sight angle"] = 20, hp = 3 }) }
    local level = assert(load(map, { scale = 0.5, flip_y = true }))
    local guard = level.named.guard
    assert.same({ 10, 70 }, { guard:position() })
    assert.same({ 6.25, 3 }, { guard.agent:settings().speed, guard.memory.hp })
    assert.is_true(guard:can_see(10, 40))
    assert.is_false(guard:can_see(30, 40))
  end)

  it("takes the game's own classes and behaviours", function()
    local map = rooms { point("Dog", "rex", 20, 20), point("cat", "tom", 20, 140, { behavior = "flee" }), door() }
    local behaviours = { flee = prowl.behaviour.patrol { points = { { 140, 140 } } } }
    local classes = { dog = { class = "guard", team = 5 }, door = false }
    local level = assert(load(map, { classes = classes, behaviours = behaviours }))
    assert.same({ 5, "gate" }, { level.named.rex.team, level.objects[1].name })
    level.world:set_hostile(5, 2, false)
    assert.is_true(visits(level, level.named.tom, { { 140, 140 } }, 8))
  end)

  it("carries on from a save in a level that is loaded afresh", function()
    local first, second = assert(load "data/manor.tmx"), assert(load "data/manor.tmx")
    run(first, 3)
    assert(second.world:restore(assert(first.world:encode())))
    run(first, 3)
    run(second, 3)
    assert.same({ first.named.steward:position() }, { second.named.steward:position() })
  end)

  it("names the object that is wrong, and why", function()
    local function with(properties) return load(rooms { point("guard", "sam", 20, 20, properties) }) end
    refused([["sam" (1): its property 'speed' must be a number, got "fast"]], with { speed = "fast" })
    refused([[its 'route' is "beat", but the level has no such object]], with { route = "beat" })
    refused([[its behaviour "sulk" is not in the option 'behaviours']], with { behaviour = "sulk" })
    refused([["sam" (1): 'order']], with { order = "any", route = { { 30, 30 } } })
    refused("it does not stand on walkable ground", load(rooms { point("guard", "", -900, 20) }))
    refused("a door needs a rectangle", load(rooms { point("door", "", 84, 80) }))
    refused('set classes["Door"] = false', load(rooms { point("Door", "", 84, 80) }))
    assert.equal("Door", load(rooms { point("Door", "", 84, 80) }, { classes = { Door = false } }).objects[1].class)
    refused("suits no body; check 'scale'", load(rooms {}, { scale = 1e8 }))
    refused("a link needs a line", load(rooms { point("link", "", 20, 20) }))
    raises("classes", function() load("data/manor.tmx", { classes = { dog = "hound" } }) end)
  end)

  it("gives a message for any wrong value", function()
    local properties = { route = 3, keys = "iron", sight = 50, team = 2, wait = 1, heading = 0, speed = 9 }
    local map =
      rooms { point("guard", "a", 20, 20, properties), door { key = "iron" }, line("link", "b", {}, 9, 9, 99, 9) }
    helpers.spoil(map.layers[2].objects, function() return load(map) end)
  end)
end)

describe("an LDtk level", function()
  it("has a guard that walks its points, through the door", function()
    local level = assert(load "data/cellar.ldtk")
    level.player:set { ignored = true }
    assert.is_true(visits(level, level.named.Guard, { { 168, 24 }, { 168, 104 }, { 104, 24 } }, 8))
    assert.is_false(level.zone:can_see(72, 56, 104, 56))
    level.named.gate:set_state "open"
    assert.is_true(level.zone:can_see(72, 56, 104, 56))
  end)

  it("has links between entities, areas, concealment and enums", function()
    local project = require("prowl.import.editors.data").load "data/cellar.ldtk"
    local entities = project.levels[1].layerInstances[1].entityInstances
    local function add(class, x, y, size, field, value, tags)
      local fields = { { __identifier = field, __value = value } }
      local entity = { __identifier = class, iid = class, px = { x, y }, fieldInstances = fields, __tags = tags }
      entity.width, entity.height = size, size
      table.insert(entities, entity)
    end
    table.insert(entities[3].fieldInstances, { __identifier = "State", __value = "Locked" })
    add("Hatch", 16, 16, 16, "to", { entityIid = "Exit" }, { "link" })
    add("Exit", 160, 16, 16, "name", "way out")
    add("Bell", 32, 16, 16, "slots", { { entityIid = "Exit" }, { entityIid = "Area" } }, { "smart_object" })
    add("Area", 16, 32, 16, "kind", "mud")
    add("Concealment", 32, 64, 48, "depth", 4)
    local level = assert(load(project))
    local bell = level.world:object "Bell"
    assert.same(
      { { "bell" }, { 168, 24 }, { 24, 40 } },
      { bell.slots[2].tags, bell.slots[1].position, bell.slots[2].position }
    )
    assert.same({ 24, 24, 168, 24 }, { level.named.Hatch:ends() })
    assert.same({ "locked", "Exit" }, { level.named.gate:state(), level.objects[1].class })
    assert.is_nil(level.zone:find_path(56, 24, 24, 40, { costs = { mud = false }, snap = 0 }))
    assert.is_false(level.zone:can_see(56, 24, 56, 80))
  end)
end)

if not pcall(require, "prowl_bake") then return pending "a glTF level: prowl_bake is not built" end

describe("a glTF level", function()
  local corners = {}
  for corner in ("267273041154013032475467064026157173"):gmatch "." do
    for _, bit in ipairs { 1, 2, 4 } do
      corners[#corners + 1] = math.floor(corner / bit) % 2 == 1 and "\0\0\128\63" or "\0\0\128\191"
    end
  end
  local SCENE = [[{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
    "accessors":[{"bufferView":0,"componentType":5126,"count":36,"type":"VEC3","min":[-1,-1,-1],"max":[1,1,1]}],
    "bufferViews":[{"buffer":0,"byteLength":432}],
    "buffers":[{"byteLength":432,"uri":"data:application/octet-stream;base64,]] .. inputs.to_base64(
    table.concat(corners)
  ) .. [["}],
    "nodes":[
    {"name":"floor","mesh":0,"translation":[0,-0.1,0],"scale":[8,0.1,6]},
    {"name":"wall","mesh":0,"translation":[0,1.5,3.5],"scale":[0.2,1.5,2.5]},
    {"name":"wall","mesh":0,"translation":[0,1.5,-3.5],"scale":[0.2,1.5,2.5]},
    {"name":"gate","mesh":0,"translation":[0,1.5,0],"scale":[0.1,1.5,1],"extras":{"class":"door","key":"iron"}},
    {"name":"sam","translation":[-5,0,0],"extras":{"class":"guard","route":"beat","keys":"iron"}},
    {"name":"beat","children":[6,7],"translation":[0,0,1],"extras":{"class":"route"}},
    {"name":"post10","translation":[-5,0,3]},{"name":"post2","translation":[5,0,3]},
    {"name":"cook","translation":[-5,0,-4],"extras":{"class":"npc"}},
    {"name":"hedge","translation":[5,1,-3],"scale":[2,1,1],"extras":{"class":"concealment"}},
    {"name":"vent","translation":[2,0,-5],"extras":{"class":"link","to":"grate","both_ways":0}},
    {"name":"grate","translation":[-2,0,-5]},
    {"name":"mud","translation":[-5,0,2],"scale":[1,0.01,1],"extras":{"class":"area"}},
    {"name":"stool","translation":[-3,0,3],"extras":{"class":"smart_object","tags":"seat"}},
    {"name":"gold","translation":[5,0,0],"extras":{"class":"loot","worth":50}}]}]]

  it("is baked round its doors, and has what its extras say", function()
    local level = assert(helpers.with_file(SCENE, load))
    local named, zone = level.named, level.zone
    assert.same({ { 5, 0, 4 }, { -5, 0, 4 } }, named.beat)
    assert.same({ "seat" }, level.world:object(named.stool).slots[1].tags)
    assert.equal(50, named.gold.properties.worth)
    assert.is_true(zone:find_path(-5, 0, 0, -5, 0, 4, { costs = { mud = false } }):length() > 4.5)
    assert.is_false(zone:can_see(-3, 1, 0, 3, 1, 0))
    assert.is_false(zone:can_see(5, 1, 0, 5, 1, -5))
    assert.is_false(named.cook:can_reach(named.gold.centre))
    assert.near(4, zone:find_path(2, 0, -5, -2, 0, -5):length(), 1e-6)
    assert.is_true(visits(level, named.sam, named.beat, 0.6))
  end)
end)
