-- SVG's syntax. Every value goes through `escape`, so a name from a user's file stays text.
local text = require "prowl.text"

local markup = {}

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local ARROWHEAD = 8

---@param value any
---@return string
local function escape(value)
  if type(value) == "number" then return (text.number("%.2f", value):gsub("%.?0+$", "")) end
  return (text.printable(tostring(value)):gsub('[&<>"]', ENTITIES))
end

---@param x number
---@param y number
---@return string
function markup.pair(x, y) return escape(x) .. "," .. escape(y) end

---@param tag string
---@param attributes any[] names and values in turn; a false value is left out
---@param content? string
---@return string
function markup.element(tag, attributes, content)
  local parts = { "<" .. tag }
  for i = 1, #attributes, 2 do
    if attributes[i + 1] then parts[#parts + 1] = ('%s="%s"'):format(attributes[i], escape(attributes[i + 1])) end
  end
  return table.concat(parts, " ") .. (content and (">%s</%s>"):format(escape(content), tag) or "/>")
end

---@param attributes any[] to add to
---@param style prowl.svg.Style
---@param defaults prowl.svg.Style
---@return any[] attributes
function markup.styled(attributes, style, defaults)
  local function add(name, value)
    attributes[#attributes + 1] = name
    attributes[#attributes + 1] = value or false
  end
  add("fill", style.fill or defaults.fill or "none")
  add("stroke", style.stroke or defaults.stroke)
  add("stroke-width", style.width or defaults.width)
  add("stroke-dasharray", (style.dashed or defaults.dashed) and "2 6")
  add("opacity", style.opacity or defaults.opacity)
  return attributes
end

---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@return string data for a path. A link that goes straight up is a diamond
function markup.arrow(x1, y1, x2, y2)
  local length = math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2)
  if length < 1 then return "M" .. markup.pair(x2, y2) .. "m0,-6 6,6 -6,6 -6,-6Z" end
  local dx, dy = (x2 - x1) / length * ARROWHEAD, (y2 - y1) / length * ARROWHEAD
  local tip = markup.pair(x2, y2)
  local left, right = markup.pair(x2 - dx - dy / 2, y2 - dy + dx / 2), markup.pair(x2 - dx + dy / 2, y2 - dy - dx / 2)
  return ("M%s %sM%s %s %s"):format(markup.pair(x1, y1), tip, left, tip, right)
end

return markup
