local garbage = require "spec.support.garbage"
local prowl = require "prowl"
local scene = require "spec.support.fog_scene"
local sight = require "spec.support.sight"

local function new_fog(options)
  options.width, options.height = scene.WIDTH, scene.HEIGHT
  return prowl.fog.new(options)
end

-- A new fog with the same terrain, sharing and explorers, updated once.
local function recompute(fog)
  local fresh = new_fog {}
  for row = 1, scene.HEIGHT do
    for column = 1, scene.WIDTH do
      if fog:is_opaque(column, row) then fresh:set_opaque(column, row, true) end
      if fog:height(column, row) ~= 0 then fresh:set_height(column, row, fog:height(column, row)) end
    end
  end
  for team = 1, scene.TEAMS do
    for with = 1, scene.TEAMS do
      fresh:share(team, with, fog:is_shared(team, with))
    end
  end
  for member in fog:each() do
    local options = member:settings()
    options.position = member
    if member.can_see then fresh:add_explorer(options) end
  end
  fresh:update(0)
  return fresh
end

local function visible(fog, team) return (fog:pixels({ team = team }):gsub("\128", "\0")) end

local function append_events(fog, events)
  for _, event in ipairs(sight.events(fog)) do
    events[#events + 1] = event
  end
end

describe("updating a fog", function()
  it("gives what a fresh one does, whatever has changed", function()
    local fog = new_fog {}
    for frame = 1, 60 do
      scene.play(fog, frame)
      local fresh = recompute(fog)
      for team = 1, scene.TEAMS do
        assert.is_true(visible(fresh, team) == visible(fog, team), "frame " .. frame)
      end
    end
    assert.is_true(fog:explored_fraction() > 0.3)
  end)

  local WAYS = {
    { "on threads", { threads = 3 } },
    { "in the background", { async = true } },
    { "in the background on threads", { async = true, threads = 2 } },
  }
  for _, way in ipairs(WAYS) do
    it(way[1] .. " gives the same cells, sightings and save after sync #threads", function()
      local plain, other = new_fog {}, new_fog(way[2])
      for frame = 1, 200 do
        scene.play(plain, frame)
        scene.play(other, frame)
        if frame % 20 == 0 then
          other:sync()
          sight.events(other)
          assert.is_true(scene.knowledge(plain) == scene.knowledge(other), "frame " .. frame)
          assert.is_true(plain:encode() == other:encode(), "frame " .. frame)
        end
      end
    end)
  end

  it("in the background gives every event once and in order, read or not after a sync #threads", function()
    local lists = {}
    for i, async in ipairs { false, true } do
      local fog, events = new_fog { async = async }, {}
      local explorer = fog:add_explorer { id = "eye", position = { 0, 0 }, radius = 40, mode = "accurate" }
      for id = 1, 5 do
        fog:add_stalker { id = id, position = { 25 * id, 40 }, linger = id / 10 }
      end
      for frame = 1, 300 do
        explorer:set_position(frame * 13 % 150, 30)
        fog:update(0.1)
        append_events(fog, events)
        if async and frame % 25 == 0 then fog:sync() end
        if async and frame % 50 == 0 then append_events(fog, events) end
      end
      lists[i] = events
    end
    assert.is_true(#lists[1] > 100)
    assert.are.same(lists[1], lists[2])
  end)

  it("in the background always shows one whole result #threads", function()
    local fog, explorers = prowl.fog.new { width = 512, height = 64, async = true, threads = 2 }, {}
    for i = 1, 100 do
      explorers[i] = fog:add_explorer { position = { 40, 32 }, radius = 30, mode = "accurate" }
    end
    local stalker, places = fog:add_stalker { position = { 40, 32 } }, {}
    fog:update(0)
    fog:sync()
    for frame = 1, 60 do
      for _, explorer in ipairs(explorers) do
        explorer:set_position(frame % 2 == 0 and 40 or 470, 32)
      end
      fog:update(0)
      if frame % 15 == 0 then fog:sync() end
      local west = fog:state_at(20, 32) == "visible"
      places[west] = true
      assert.are.same({ west, west }, { stalker:is_visible(), fog:state_at(490, 32) ~= "visible" })
    end
    assert.is_true(places[true] and places[false])
  end)

  it("in the background may be dropped while it works #threads", function()
    local collected = setmetatable({}, { __mode = "v" })
    for i = 1, 5 do
      collected[i] = new_fog { async = true, threads = 2 }
      scene.play(collected[i], 1)
    end
    collectgarbage()
    collectgarbage()
    assert.is_nil(next(collected))
  end)

  it("makes no garbage, and nor do the questions of a frame", function()
    local fog, list = new_fog { fade = 0.3 }, {}
    local explorer = fog:add_explorer { position = { 5, 5 }, radius = 9 }
    local stalker = fog:add_stalker { position = { 8, 5 } }
    local events = 0
    local bytes = garbage(function(call)
      explorer:set_position(call % 2 * 50, 5)
      fog:update(0.1)
      for _ in fog:events() do
        events = events + 1
      end
      fog:sightings(list)
      explorer:seen_stalkers(list)
      explorer:can_see(stalker)
      stalker:last_seen()
      fog:line_of_sight(explorer, stalker)
      fog:state_at(stalker)
    end)
    assert.are.equal(0, bytes)
    assert.is_true(events > 300)
  end)
end)
