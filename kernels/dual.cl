// A dual node: an op of two arrays. `where` and custom ops may take more.

INLINE $result $name($T a, $others) { return $body; }
