-- NPCs: what each sees, knows and is doing.
local agents = require "prowl.figures.agents"
local pen = require "prowl.figures.pen"

local npcs = {}

-- A cone's outline starts with the eye, which a fill needs. So a view all round is drawn as the widest cone.
npcs.WIDEST_CONE = 2 * math.pi - 1e-9

local TEAMS = { { 0.4, 0.75, 1 }, { 1, 0.45, 0.35 }, { 0.5, 0.9, 0.45 }, { 1, 0.85, 0.3 }, { 0.85, 0.55, 1 } }
local STAGES = { suspicious = { 0.95, 0.8, 0.1 }, searching = { 1, 0.5, 0.1 }, alert = { 1, 0.15, 0.15 } }
local FAILURE = { 1, 0.4, 0.4 }

-- Kept from call to call, so that drawing makes no garbage.
local eye, cone, meter, snapshot, contacts, drawn_teams = {}, {}, {}, {}, {}, {}

local function color_of(npc) return TEAMS[(npc.team - 1) % #TEAMS + 1] end

---The outline of what an NPC sees, from the height of its eyes; nil for one that is blind.
---@param npc prowl.Npc
---@return number[]? corners a list that the next call reuses
---@return number? height of its feet
function npcs.sight_outline(npc)
  if npc.blind or not npc.sight then return nil end
  local world = npc.world
  local up = pen.up(world.zone)
  local x, y, height = pen.place(up, npc:position())
  local lift = height and select(2, world.perception:heights(npc.slot, npc.agent:radius()))
  eye[1], eye[2], eye[3] = pen.place(up, x, y, height and height + lift)
  local angle = math.min(npc.sight.angle or math.huge, npcs.WIDEST_CONE)
  return world.zone:sight_polygon(eye, npc.range, npc:heading(), angle, cone), height
end

local function draw_senses(with, npc)
  local x, y, height = pen.place(with.up, npc:position())
  local stage, level = npc:awareness()
  local outline = npcs.sight_outline(npc)
  with.paint(STAGES[stage] or color_of(npc), 0.14 + 0.16 * level)
  if outline then with.fill(outline, height, true) end
  agents.draw_route(with, npc.agent, color_of(npc))
  with.paint(with.ink, 0.35)
  if npc:target(snapshot) and snapshot.visible and npc:can_see(snapshot) then
    with.line(x, y, height, pen.place(with.up, snapshot[1], snapshot[2], snapshot[3]))
  end
  if npc:heard(snapshot) and snapshot.age < 2 then
    local noise_x, noise_y, noise_height = pen.place(with.up, snapshot[1], snapshot[2], snapshot[3])
    with.line(x, y, height, noise_x, noise_y, noise_height)
    with.outline(pen.ring(noise_x, noise_y, (4 + 8 * snapshot.age) * with.pixel), noise_height)
  end
end

-- A ring round each hostile that the team sees, and a cross where each other one was last known to be.
local function draw_contacts(with, npc)
  contacts[npc.team] = npc:contacts(contacts[npc.team])
  for _, contact in ipairs(contacts[npc.team]) do
    local x, y, height = pen.place(with.up, contact[1], contact[2], contact[3])
    with.paint(color_of(npc), 1 - 0.8 * math.min(contact.age / npc.world.forget, 1))
    if pen.reaches(with, height) and contact.visible then
      with.outline(pen.ring(x, y, 15 * with.pixel), height)
    elseif pen.reaches(with, height) then
      pen.cross(with, x, y, height, 5 * with.pixel)
    end
  end
end

-- An arc round its body, which closes as it becomes alert.
local function draw_awareness(with, npc)
  local stage, level = npc:awareness()
  local x, y, height = pen.place(with.up, npc:position())
  local inner, steps = 1.2 * npc.agent:radius(), math.ceil(16 * level)
  with.paint(STAGES[stage] or with.ink)
  for step = 1, steps do
    for corner = 0, 3 do
      local angle = 2 * math.pi * level * (step - math.floor(corner / 2)) / steps
      local reach = inner + (corner % 3 == 0 and 0 or 3 * with.pixel)
      meter[2 * corner + 1], meter[2 * corner + 2] = x + reach * math.sin(angle), y - reach * math.cos(angle)
    end
    with.fill(meter, height)
  end
end

local function draw_label(with, npc)
  local x, y, height = pen.place(with.up, npc:position())
  local status, doing, detail = npc:status()
  local stage = npc:awareness()
  with.paint(STAGES[stage] or with.ink)
  if STAGES[stage] then with.label(x, y, height, -1, stage) end
  with.paint(status == "failure" and FAILURE or with.ink)
  with.label(x, y, height, 0, doing)
  with.paint(with.ink, 0.6)
  if detail then with.label(x, y, height, 1, detail) end
end

local function is_shown(with, npc, team)
  return npc.team == (team or npc.team) and pen.reaches(with, select(3, pen.place(with.up, npc:position())))
end

---@param with prowl.Pen
---@param world prowl.World
---@param options { team: integer?, labels: boolean? }
function npcs.draw_world(with, world, options)
  for npc in world:each() do
    drawn_teams[npc.team] = false
    if is_shown(with, npc, options.team) then draw_senses(with, npc) end
  end
  for npc in world:each() do
    if is_shown(with, npc, options.team) then
      agents.draw_body(with, npc.agent, color_of(npc), npc.ignored and 0.2 or 1)
      draw_awareness(with, npc)
      if not drawn_teams[npc.team] then draw_contacts(with, npc) end
      drawn_teams[npc.team] = true
      if options.labels ~= false then draw_label(with, npc) end
    end
  end
end

return npcs
