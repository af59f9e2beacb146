-- People, their lanterns and doors, seen from above, and the labels over their heads.
local Effects = require "shared.effects"
local hud = require "shared.hud"
local motion = require "shared.motion"
local prowl_love = require "prowl.love"
local theme = require "shared.theme"

local figures = {}

---The colour of each stage of awareness.
figures.STAGES = {
  unaware = theme.rgb(0xffa21f),
  suspicious = theme.rgb(0xffe95c),
  searching = theme.rgb(0xff7ad9),
  alert = theme.rgb(0xff3a2a),
}
figures.DOOR = theme.rgb(0xd9904f)

local SKIN = theme.rgb(0xffe3cf)
local swings = setmetatable({}, { __mode = "k" })
local beam = love.graphics.newShader [[
uniform vec3 source; // where it is, and how far it shines, in pixels
vec4 effect(vec4 color, Image image, vec2 uv, vec2 screen) {
  float far = distance(screen, source.xy) / source.z;
  return vec4(color.rgb, color.a * (0.22 + 0.78 * pow(max(1.0 - far, 0.0), 1.8)) * (1.0 - smoothstep(0.85, 1.0, far)));
}
]]

---Makes what is drawn next fade with its distance from a light, until the shader is taken off.
---@param x number
---@param y number
---@param radius number
function figures.shine_from(x, y, radius)
  local dots, left, top = (love.graphics.getCanvas() or love.graphics):getDPIScale(), love.graphics.transformPoint(x, y)
  local right = love.graphics.transformPoint(x + radius, y)
  love.graphics.setShader(beam)
  beam:send("source", { dots * left, dots * top, dots * (right - left) })
end

---What an NPC sees, in the colour of its awareness. Prowl fills the outline that zone:sight_polygon gives.
---@param npc prowl.Npc
---@param opacity number
function figures.cone(npc, opacity)
  local x, y, z = npc:position()
  figures.shine_from(x, z or y, npc.sight.radius)
  theme.use(figures.STAGES[npc:awareness()], 0.55 * opacity)
  prowl_love.draw_npc_sight(npc)
  love.graphics.setBlendMode "add"
  prowl_love.draw_npc_sight(npc)
  love.graphics.setBlendMode "alpha"
  love.graphics.setShader()
end

---How far a door should be drawn open, from 0 to 1.
---@param door prowl.Door
---@param time number the world's
---@return number
function figures.swing(door, time)
  local goal = door:state() == "open" and 1 or 0
  local swing = swings[door] or { share = goal, time = time }
  swings[door], swing.share, swing.time = swing, motion.ease(swing.share, goal, 14, time - swing.time), time
  return swing.share
end

---Each door is two leaves that slide into the wall.
---@param world prowl.World
function figures.doors(world)
  theme.use(figures.DOOR)
  for door in world.zone:each() do
    if door:type() == "door" then
      local corners = door:shape()
      local width, height = math.abs(corners[5] - corners[1]), math.abs(corners[6] - corners[2])
      local half = math.max(width, height) / 2
      local leaf = half * (1 - 0.85 * figures.swing(door, world:time()))
      love.graphics.push()
      love.graphics.translate(door:position())
      love.graphics.rotate(width < height and math.pi / 2 or 0)
      love.graphics.rectangle("fill", -half, -6, leaf - 1, 12, 2)
      love.graphics.rectangle("fill", half - leaf + 1, -6, leaf - 1, 12, 2)
      love.graphics.pop()
    end
  end
end

---@param npc prowl.Npc
---@param color number[]
---@param opacity number
---@param scale? number
function figures.person(npc, color, opacity, scale)
  scale = scale or 1
  local x, y = npc:position()
  local stride = math.sin(npc:time() * 13) * math.min(motion.length(npc.agent:velocity()) / 25, 6)
  Effects.glow(x, y, 70 * scale, color, 0.45 * opacity * scale ^ 2)
  love.graphics.push()
  love.graphics.translate(x, y)
  love.graphics.rotate(npc:heading())
  love.graphics.scale(scale)
  theme.use(theme.ink, opacity)
  love.graphics.circle("fill", 4 + stride, -14, 6.5)
  love.graphics.circle("fill", 4 - stride, 14, 6.5)
  love.graphics.rectangle("fill", -11, -18, 19, 36, 9)
  theme.use(SKIN, opacity)
  love.graphics.circle("fill", 4 + stride, -14, 4.5)
  love.graphics.circle("fill", 4 - stride, 14, 4.5)
  theme.use(theme.mix(color, theme.ink, 0.35), opacity)
  love.graphics.rectangle("fill", -9, -16, 15, 32, 7)
  theme.use(theme.ink, opacity)
  love.graphics.ellipse("fill", 2, 0, 12, 10)
  theme.use(SKIN, opacity)
  love.graphics.circle("fill", 5, 0, 7)
  theme.use(color, opacity)
  love.graphics.circle("fill", 0, 0, 8.5)
  love.graphics.pop()
end

---@param text string
---@param color number[]
---@param opacity number
---@param x number
---@param y number of what it stands over
---@param share? number how much of a gauge to fill under it
function figures.label(text, color, opacity, x, y, share)
  local width = theme.small:getWidth(text) + 16
  theme.use(theme.ink, 0.75 * opacity)
  love.graphics.rectangle("fill", x - width / 2, y - 48, width, share and 26 or 21, 10)
  hud.text(text, theme.small, { color[1], color[2], color[3], opacity }, x - 100, y - 45, 200, "center")
  if share then hud.gauge(share, color, x - width / 2 + 8, y - 28, width - 16, 3) end
end

---What an NPC is doing or, once it is aware of something, its stage over a gauge of its level.
---@param npc prowl.Npc
---@param opacity number
---@param x number
---@param y number
---@param doing? string words to show in place of either
function figures.status(npc, opacity, x, y, doing)
  local stage, level = npc:awareness()
  if stage == "unaware" then
    figures.label(doing or select(2, npc:status()), theme.amber, opacity, x, y)
  else
    figures.label(doing or stage, theme.mix(figures.STAGES[stage], theme.white, 0.2), opacity, x, y, level)
  end
end

---Where somebody was last seen.
---@param color number[]
---@param opacity number
---@param x number
---@param y number
function figures.marker(color, opacity, x, y)
  theme.use(color, opacity)
  love.graphics.setLineWidth(2.5)
  for dash = 0, 7 do
    love.graphics.arc("line", "open", x, y, 18, dash * math.pi / 4, (dash + 0.6) * math.pi / 4, 4)
  end
  hud.text("?", theme.large, { color[1], color[2], color[3], opacity }, x - 20, y - 13, 40, "center")
  figures.label("last seen", color, opacity, x, y)
end

return figures
