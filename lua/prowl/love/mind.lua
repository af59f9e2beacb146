-- A debug view of one NPC's mind: its behaviour, awareness and history, its squad's search map, and its last query.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"
local npcs = require "prowl.world.npc"
local pens = require "prowl.figures.pen"
local query = require "prowl.squad.query"
local worlds = require "prowl.world"

---@class prowl.MindViewOptions: prowl.ViewOptions
---@field npc? prowl.Npc the one to show while the mouse is over none
---@field panel? number[] the panel's top left corner, in pixels

local NAME, OPTIONS, given = "prowl.love.draw_mind", canvas.schema "heights:heights npc:any panel:any", {}
local REACH = 20 -- in pixels, from the mouse
local QUERY_SECONDS, PANEL_SECONDS = 5, 0.1 -- for which a query's points stay, and between two writings of the panel
local CHANCE, REJECTED, WHITE = { 1, 0.25, 0.55 }, { 0.7, 0.3, 0.3 }, { 1, 1, 1 }
local INKS = { running = { 0.55, 1, 0.55 }, success = { 0.6, 0.8, 1 }, failure = { 1, 0.6, 0.55 } }
local FAINT, HEADING = { 0.65, 0.65, 0.65 }, { 1, 0.85, 0.4 }

local cells, point, heat, entries = {}, {}, { 0, 0, 0.25 }, {}
local panel = setmetatable({ time = 0 }, { __mode = "v" })
local lines, inks = {}, {}

local function under_mouse(pen, world)
  local mouse_x, mouse_y = love.mouse.getPosition()
  local nearest, least = nil, REACH * REACH
  for npc in world:each() do
    local x, y, height = pens.place(pen.up, npc:position())
    x, y = love.graphics.transformPoint(canvas.locate(x, y, height))
    local gap = (x - mouse_x) ^ 2 + (y - mouse_y) ^ 2
    if gap <= least and pens.reaches(pen, height) then
      nearest, least = npc, gap
    end
  end
  return nearest
end

local function draw_search(pen, npc)
  local squad, size = npc:squad(), npc.world.dimensions + 1
  if not squad then return end
  local _, spacing = npc.world:search_map(squad, cells)
  for at = 1, #cells, size do
    local x, y, height = pens.place(pen.up, cells[at], cells[at + 1], cells[at + 2])
    pen.paint(CHANCE, 0.1 + 0.45 * cells[at + size - 1])
    if pens.reaches(pen, height) then pen.fill(pens.ring(x, y, 0.64 * spacing, 4, math.pi / 4), height) end
  end
end

local function total(run, i) return run.scores[i] and run.social[i] and run.scores[i] + run.social[i] end

-- From red for the worst to green for the best. A hollow one could not win, so its slow tests were never made.
local function draw_query(pen, npc)
  local run, least, most = npc.query, math.huge, -math.huge
  if not run or math.abs(npc:time() - (run.time or -math.huge)) > QUERY_SECONDS then return end
  for i = 1, run.count do
    least, most = math.min(least, total(run, i) or least), math.max(most, total(run, i) or most)
  end
  for i = 1, run.count do
    query.candidate(npc, run, i, point)
    local score, x, y, height = total(run, i), pens.place(pen.up, point[1], point[2], point[3])
    if pens.reaches(pen, height) and score then
      local share = most > least and (score - least) / (most - least) or 1
      heat[1], heat[2] = math.min(2 - 2 * share, 1), math.min(2 * share, 1)
      pens.shape(
        pen,
        pens.ring(x, y, (i == run.best and 7 or 3.5) * pen.pixel, 10),
        height,
        heat,
        run.is_final[i] and 1 or 0
      )
      pen.paint(pen.ink)
      if i == run.best then pen.label(x, y, height, 0, ("%.2f"):format(score)) end
    elseif pens.reaches(pen, height) then
      pen.paint(REJECTED)
      pens.cross(pen, x, y, height, 2 * pen.pixel)
    end
  end
end

local function add_line(ink, text)
  lines[#lines + 1], inks[#lines + 1] = text:gsub("[\128-\255]", "?"):sub(1, 100), ink -- it may not be UTF-8
end

local function write_panel(npc)
  local stage, level, subject = npc:awareness()
  local squad, leader = npc:squad()
  panel.npc, panel.time, lines = npc, npc:time(), {}
  add_line(HEADING, tostring(npc) .. (squad and (leader == npc:id() and " leads " or " of ") .. squad or ""))
  add_line(WHITE, ("%s, %.0f%%%s"):format(stage, 100 * level, subject and ", of " .. tostring(subject) or ""))
  local folded = math.huge -- only what is running, or has failed under that, shows its parts
  for indent, line in npc:explain():gmatch "( *)([^\n]+)" do
    local status = line:match ": (%a+)"
    if #indent <= folded then
      folded = (status == "running" or status == "failure" or #indent == 0) and math.huge or #indent
      add_line(INKS[status] or FAINT, indent .. indent .. line)
    end
  end
  add_line(HEADING, "history")
  for _, entry in ipairs(npc:history(entries)) do
    local detail = entry.detail and " (" .. tostring(entry.detail) .. ")" or ""
    add_line(WHITE, ("%.1f  %s %s%s"):format(entry.time, entry.event, tostring(entry.subject or ""), detail))
  end
end

-- By default it stands on the side of the screen where the NPC is not.
local function draw_panel(npc, npc_x, corner)
  if panel.npc ~= npc or math.abs(npc:time() - panel.time) >= PANEL_SECONDS or npc:time() == 0 then write_panel(npc) end
  local graphics, width = love.graphics, 0
  local font = graphics.getFont()
  for _, line in ipairs(lines) do
    width = math.max(width, font:getWidth(line))
  end
  local left, top =
    corner and corner[1] or npc_x < width + 40 and graphics.getWidth() - width - 16 or 4, corner and corner[2] or 4
  graphics.origin()
  graphics.setColor(0, 0, 0, 0.8)
  graphics.rectangle("fill", left, top, width + 12, #lines * font:getHeight() + 8)
  for i, line in ipairs(lines) do
    graphics.setColor(inks[i])
    graphics.print(line, left + 6, top + 4 + (i - 1) * font:getHeight())
  end
end

---Shows the mind of the NPC under the mouse.
---@param world prowl.World
---@param options? prowl.MindViewOptions
---@return prowl.Npc? shown pass it back as `npc` to keep it
return function(world, options)
  check.that(NAME, "world", world, worlds.is_world(world), "a world")
  options = check.read(NAME, options, OPTIONS, 0, given)
  local kept = options.npc
  check.that(NAME, "npc", kept, not kept or npcs.is_npc(kept), "an NPC")
  local corner = options.panel
  local is_corner = not corner
    or type(corner) == "table" and type(corner[1]) == "number" and type(corner[2]) == "number"
  check.that(NAME, "panel", corner, is_corner, "{ x, y }")
  local pen = canvas.begin(pens.up(world.zone), options)
  local npc = love.mouse and under_mouse(pen, world) or kept and not kept.removed and kept or nil
  if npc then
    local x, y, height = pens.place(pen.up, npc:position())
    draw_search(pen, npc)
    draw_query(pen, npc)
    pen.paint(HEADING)
    pen.outline(pens.ring(x, y, npc.agent:radius() + 6 * pen.pixel), height)
    draw_panel(npc, love.graphics.transformPoint(canvas.locate(x, y, height)), corner)
  end
  love.graphics.pop()
  return npc
end
