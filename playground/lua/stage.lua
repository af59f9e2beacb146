-- Runs the user's program, and answers the page. host.c calls each function here with three numbers and a text.
local host = require "host"
local scene = require "scene"

local stage = {}

local LONGEST_STEP = 1 / 30
local NEEDS_WORLD = "main.lua must end with `return { world = world }`, to say what is to be shown"

---What a program returns. A level from prowl.level.load serves as it is.
---@class playground.Game
---@field world prowl.World
---@field player? prowl.Npc whom a tap or the keys move
---@field squad? string whose search map is drawn
---@field hint? string
---@field update? fun(dt: number) called after each update of the world

---@type playground.Game
local game
---@type prowl.Npc?
local selected
---@type { crate: prowl.Obstacle, x: number, y: number }?
local held

---@return prowl.Agent?
local function player_agent() return game.player and game.world:get(game.player:id()) and game.player.agent or nil end

---@param source string
function stage.start(_, _, _, source)
  local program, message = load(source, "=main.lua", "t")
  if not program then error(message, 0) end
  game = program()
  if type(game) ~= "table" or not require("prowl").world.is_world(game.world) then error(NEEDS_WORLD, 0) end
  local agent = player_agent()
  if agent then agent:set { driven = false } end -- the page has no physics to drive it with
  scene.open(game.world)
  host.send("mind", "")
  host.send("hint", game.hint or "Click an NPC to read its mind.")
end

---@param npc prowl.Npc
---@return string
local function mind_of(npc)
  local stage_name, level, of = npc:awareness()
  local awareness = level > 0 and (", %d%%%s"):format(math.floor(100 * level), of and " about " .. of or "") or ""
  return ("%s: %s%s\n%s"):format(npc:id(), stage_name, awareness, npc:explain())
end

---@param dt number
---@param layers string the names of those that are shown
function stage.frame(dt, _, _, layers)
  local world, steps, started = game.world, math.ceil(dt / LONGEST_STEP), host.milliseconds()
  for _ = 1, steps do
    world:update(dt / steps)
    if game.update then game.update(dt / steps) end
  end
  if steps > 0 then host.send("cost", { (host.milliseconds() - started) / steps, world:count() }) end
  if selected and not world:get(selected:id()) then stage.deselect() end
  if selected then host.send("mind", mind_of(selected)) end
  scene.send(layers, player_agent() and game.player, selected)
  if game.squad then scene.send_search_map(game.squad) end
end

function stage.deselect()
  selected = nil
  host.send("mind", "")
end

---@param x number
---@param y number
---@param reach number by which it may miss
function stage.tap(x, y, reach)
  local npc = scene.npc_at(x, y, reach)
  if npc and npc ~= game.player then
    selected = npc
    return
  end
  local door, agent = scene.door_at(x, y, reach), player_agent()
  if door then
    door:set_state(door:state() == "open" and "shut" or "open")
  elseif agent then
    agent:move_to(scene.ground_at(x, y, agent))
  else
    stage.deselect()
  end
end

---@param x number
---@param y number
---@param number integer the crate's, in the last frame
function stage.grab(x, y, number)
  local crate = scene.member(number)
  if not crate then return end
  local centre_x, centre_y = scene.flat(crate:position())
  held = { crate = crate, x = centre_x - x, y = centre_y - y }
end

---@param x number
---@param y number
function stage.drag(x, y)
  if not held or not game.world.zone:get(held.crate:id()) then return end
  held.crate:move_to(scene.raised(x + held.x, y + held.y, held.crate))
end

---@param x number from -1 to 1
---@param y number
function stage.steer(x, y)
  local agent, length = player_agent(), math.sqrt(x * x + y * y)
  if not agent then return end
  if length == 0 then
    agent:stop()
  else
    agent:set_velocity(scene.raised(x / length * agent:speed(), y / length * agent:speed()))
  end
end

return stage
