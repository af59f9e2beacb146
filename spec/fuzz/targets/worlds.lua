-- Saved worlds, with every checksum repaired. An input is a save's plain data, or the body of one of version 1.
local exercise = require "spec.fuzz.exercise"
local inputs = require "spec.fuzz.inputs"
local plain = require "prowl.world.plain"
local saved_scene = require "spec.support.saved_scene"
local version_1 = require "prowl.world.save_version_1"

local LENT = assert(plain.open(saved_scene.full().world:encode()))

-- The crowd, the fog and the zone's changes have targets of their own. An input that lacks them is lent these.
local function seal(bytes)
  if bytes:sub(1, 1) == "{" then return ("prowl-world 1 %s\n"):format(version_1.checksum(bytes)) .. bytes end
  local data = exercise.loaded(plain.decode(bytes))
  if not data then return nil end
  data.crowd, data.fog = data.crowd or LENT.crowd, data.fog or LENT.fog
  if type(data.zone) == "table" then data.zone.changes = data.zone.changes or LENT.zone.changes end
  if type(data.user_data) == "table" then data.user_data = plain.encode(data.user_data) end
  return plain.seal(data)
end

return {
  run = function(bytes)
    local save = seal(bytes)
    if not save then return end
    local scene = saved_scene.empty { allow_errors = true }
    local before = scene.world:encode()
    local world = exercise.loaded(scene.world:restore(save))
    assert(world or scene.world:encode() == before, "a refused restore changed something")
    for _ = 1, 3 do
      scene.world:update(0.1)
    end
    for npc in scene.world:each() do
      npc:explain()
    end
    if world then assert(world:encode()) end
  end,
  seeds = function()
    local seeds = { inputs.read_all("spec/fixtures/world-1.save")[1]:match "\n(.*)" }
    local scene = saved_scene.full()
    for i = 2, 4 do
      scene:run(i - 1.5)
      local data = assert(plain.open(scene.world:encode()))
      data.crowd, data.fog, data.zone.changes = nil, nil, nil
      seeds[i] = plain.encode(data)
    end
    local old = assert(plain.open(inputs.read_all("spec/fixtures/world-2.save")[1]))
    old.crowd, old.fog, old.zone.changes, old.user_data = nil, nil, nil, plain.decode(old.user_data)
    seeds[5] = plain.encode(old)
    return seeds
  end,
  words = inputs.words("", "\1 \2 \10 \11 \255 \3\1 \7\0\0 \9\1 \5\1x t f n0; n-1; n1p60; ninf; nnan; r1; r9; s0: {}"),
}
