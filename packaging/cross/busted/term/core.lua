-- Stands in, under Wine, for the C module that tells busted whether to print in colour.
return { isatty = function() return false end }
