-- Text for other programs to read: numbers that no locale changes, and strings that are valid UTF-8.
local text = {}

local REPLACEMENT = "\239\191\189"

-- The well-formed sequences of RFC 3629, less U+FFFE and U+FFFF, which XML forbids.
local SEQUENCES = {
  "^[\194-\223][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^[\225-\236\238][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\239[\128-\190][\128-\191]",
  "^\239\191[\128-\189]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

---@param run string a byte past ASCII, and the continuation bytes after it
---@return string
local function mend(run)
  for _, sequence in ipairs(SEQUENCES) do
    local character = run:match(sequence)
    if character then return character .. REPLACEMENT:rep(#run - #character) end
  end
  return REPLACEMENT:rep(#run)
end

---Replaces each byte that is not part of a UTF-8 character.
---@param bytes string
---@return string
function text.utf8(bytes) return (bytes:gsub("[\128-\255][\128-\191]*", mend)) end

---Valid UTF-8 without control characters.
---@param bytes string
---@return string
function text.printable(bytes)
  return (text.utf8(bytes):gsub("[^ -~\128-\255]", REPLACEMENT):gsub("\194[\128-\159]", REPLACEMENT))
end

---@param format string for one finite number, such as "%.6g"
---@param number number
---@return string
function text.number(format, number) return (format:format(number == 0 and 0 or number):gsub("[^%de+-]+", ".")) end

return text
