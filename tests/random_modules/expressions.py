"""The forms of expressions, by the kind of value that they give. Forms end at `;` or a line's end.

    $kind     an expression of that kind; `$kind~x` may also use the integer `x`
    @kind     a variable of that kind
    $same     the kind that is being made

No form makes a value more than a few times larger, so nested loops stay cheap.
"""

# Forms without operands. They end the recursion.
LEAVES = {
    "int": """0; 1; -1; 2; 3; 5; -7; 8; 10; 100; 255; 256; -129; 1000; 65537; 2**31; -2**31;
        2**53 + 1; 2**63; -2**63; 2**64 - 1; 2**127 - 1; -2**127; 2**127; 10**40 + 7; -3**100;
        $small; $small; $small; $small; $count; $count; 0x7f; 1_000""",
    "small": "0; 1; 2; 3; 4; 5; 7; 9; -1; -2; -3",
    "count": "0; 1; 2; 2; 3; 3; 4",
    "positive": "1; 2; 3; 5",
    "index": "0; 0; 0; -1; 1; -2",
    "bound": "None; None; 0; 1; 2; 3; -1; -2; 9; -9",
    "step": "None; 1; 2; -1; -2; 3",
    "float": """0.0; -0.0; 1.0; -1.0; 0.5; 1.5; 2.5; -2.5; 0.1; 0.3; 2.675; 1e-5; 0.0001; 1e15;
        1e16; 1e22; 123456.789; -9.995; 1e308; 5e-324; 2.2250738585072014e-308; 2.0**53; 65504.0;
        math.inf; -math.inf; math.nan; math.pi; 1 / 3; 100.0; 999999.5; $plain; $plain; $plain""",
    "plain": "0.25; 1.0; -1.5; 2.0; 0.1; 3.7; -0.3; 10.0; 1e-3",
    "complex": "1j; -2.5j; 1 + 2j; 0j; 0.1 - 0.3j; complex(-0.0, 0.0); complex(3, -4)",
    "bool": "True; False",
    "str": r"""''; 'a'; 'ab'; 'b'; ' '; 'a,b,,c'; '  Hello World '; 'x\ty\n'; '12'; '-7'; '1.5';
        '1_0'; "it's"; 'aXbXc'; 'aaa'; 'é€'; 'l1\r\nl2\x0cl3'; '0x1f'; '1e3'; '_1'; '\x1c 4'""",
    "key": "'a'; 'a'; 'b'; 'c'",
    "ints": "[1, 2, 3]; [5, 1, 4, 1]; [0, -2]; [7]; []; [$small, $small, $int]",
    "tuple": "(1, 2); (3, 1, 2); (0,); (); ($small, $int)",
    "nested": "[[1, 2], [3]]; [[0], [4, 5], [6]]; [[1, 1]] * 2",
    "dict": "{'a': 1, 'b': 2}; {'c': 0, 'a': 5}; {}; dict(a=$small)",
    "shelf": "{'a': [1], 'b': [2, 3], 'c': []}; collections.defaultdict(list, a=[4])",
    "set": "{1, 2, 3}; set(); {8, 0, 5}; {$small, $small}; {7, 15, 1}",
    "stream": "iter([4, 5, 6]); iter(range($count, 6))",
    "function": "lambda x: x + 1; abs; lambda x, y=3: x * y; operator.neg",
    "action": "lambda a: a.append(1); list.reverse; list.clear; len",
    "obj": "types.SimpleNamespace(n=$small, items=[1, 2])",
    "error": "ValueError; KeyError; IndexError; ZeroDivisionError; OverflowError",
    "caught": """$error; $error; LookupError; ArithmeticError; (ValueError, ArithmeticError);
        (ValueError, LookupError, ArithmeticError, StopIteration)""",
    "compare": "<; <=; ==; !=; >; >=",
    "ring": "+; -; *",
    "field": "+; -; *; /; //; %",
    "bits": "&; |; ^",
    "int_spec": "d; 5d; <6; +; 08d; ,; _x; #x; #o; #010b; X; *^9; =+7; .2f; e; 012,d; .1%; c",
    "float_spec": """.2f; .0f; 10.3f; e; .0e; g; .3g; .3; .1; .0; 12; +.1%; ,.2f; 010.2f; G; E; #g;
        <9.1f; .17g; z.1f; _; F; .16""",
    "str_spec": "5; >6; ^7; .2; *<4.1; s; 05",
    "int_percent": "%d; %5d; %-5d|; %05d; %x; %#X; %+d; % d; %o; %s; %r; %.3d; %.1f; %i%%",
    "float_percent": "%f; %.2f; %8.3e; %g; %s; %-9.1f|; %+.0f; %010.3g; %r; %d",
    "itype": "np.int8; np.uint8; np.int16; np.uint16; np.int32; np.uint32; np.int64",
    "ftype": "np.float16; np.float32; np.float32; np.float64; np.float64",
    "ivec": """np.arange(4, dtype=$itype); np.array([100, 7, 0, 127], $itype);
        np.array([3, -1, 2, 2])""",
    "vec": """np.linspace($plain, $plain, 4); np.array([$float, $plain, $plain, 0.7], $ftype);
        np.zeros(4, $ftype); np.full(4, $plain)""",
    "mat": "np.arange(16, dtype=$ftype).reshape(4, 4) / 7; np.eye(4, k=$index, dtype=$ftype)",
    "long": "np.arange(4200) * $plain; np.linspace(0, 1, 4200, dtype=$ftype)",
    "mask": "np.array([True, False, True, $bool])",
    "iscalar": "$itype($count); $itype(127); np.int64($small)",
    "scalar": "$ftype($float); $ftype($plain)",
    "axis": "0; 1; -1",
    "place": "0; 1; 2; 3; -1; -4",
}

# The same object, reached in a roundabout way.
ROUTES = """[$same][0]; ($same, 0)[0]; {'k': $same}['k']; dict(k=$same).get('k'); [$same].pop();
    $same if $bool else $same; (lambda a: a)($same); (lambda *a: a[-1])(0, $same);
    (lambda **k: k['v'])(v=$same); next(iter([$same])); [a for a in [$same]][0]; [*[$same]][0];
    list(($same,))[0]; ([$same] + [])[0]; ([$same] * 2)[1]; [$same][:][0]; [$same].copy()[0];
    max([$same], key=lambda a: 0); sorted([$same], key=lambda a: 0)[0]; copy.copy([$same])[0];
    next(zip([$same]))[0]; next(map(lambda a: a, [$same])); {**{'k': $same}}['k'];
    types.SimpleNamespace(v=$same).v; getattr(types.SimpleNamespace(v=$same), 'v');
    next(itertools.chain([$same])); operator.getitem([$same], 0); {}.setdefault('k', $same);
    {}.get('k', $same); list({'k': $same}.values())[0]; functools.partial(lambda a: a, $same)();
    None or $same; @identity($same); @identity($same); [$same, $same][$bool];
    functools.reduce(lambda a, b: b, [0, $same]); {k: $same for k in 'k'}['k']"""
ROUTED = ("ints", "nested", "dict", "set", "obj", "vec", "mat", "function", "action", "stream")

FORMS = {
    "int": """$int + $int; $int - $int; $int * $small; $int * ($int % 2**130); $int // $int;
        $int % $int; $int $bits $int; -$int; ~$int; abs($int); $int << $small; $int >> $small;
        $int % 2**70 << 70; $int >> 130; ($int % 1000 - 500) ** ($count * 5); $bool + $bool;
        divmod($int, $int)[$index]; pow($int, $small, $int % 2**70 - 99); round($int, $small);
        min($int, $int); max($int, $int, $int); $int.bit_length(); $int.bit_count(); int($float);
        round($float); math.floor($float); math.ceil($float); math.trunc($float); int($str);
        int($str, 16); int($str, 0); int(str($int)); int($iscalar); $iscalar.item(); len($str);
        math.gcd($int, $int); math.lcm($small, $int); math.isqrt($int); math.comb($small, $small);
        math.perm($small, $small); math.factorial($small); math.prod($ints[:2]) % 2**140;
        math.frexp($float)[1]; len($ints); len($dict); len($set); sum($ints); sum($set);
        max($ints); min($tuple, default=$int); max($ints[:6], key=$function, default=0);
        $ints[$index]; $ints[$index]; $tuple[$index]; $ints.count($small); $ints.index($small);
        $ints.pop(); $dict[$key]; $dict.get($key, $int); $dict.pop($key, 0); sum($dict.values());
        $dict.setdefault($key, $int); $str.find($str); $str.find($str, $small, $bound);
        $str.rfind($str); $str.count($str); $str.index($str); ord($str[$index]);
        $int if $bool else $int; $int and $int; $int or $int; $function($int); $function($int);
        next($stream, -1); next($stream); sum($stream); $obj.n; $obj.n; getattr($obj, 'm', $int);
        sum($int~x for x in $ints[:3]); functools.reduce(operator.xor, $ints, $int);
        len(range($small, $small, $positive)); range(9)[$bound:$bound:$step][$index];
        operator.sub($int, $int); int($ivec.sum()); int($vec.argmax()); @flexible($int);
        @flexible($int, $int, $int, k=$int); @flexible(*$tuple[:3], 1, **$dict); @counter();
        @flexible(1, z=$int, b=$int); @thing.method($int); @thing.total; @thing[$small];
        @thing + $int; $int - @thing; len(@thing); @cls.shared; @cls.helper($int); -@thing;
        @thing($int); @cls.make($int).n; @enum.A.value; @enum($count).value; @enum['B'].value;
        @flags(($int & 7)).value; (@flags.A $bits @flags.C).value; (~@flags.B).value;
        @pair($int, $int).y; @pair(y=$int, x=1)._replace(x=$int)[0]; @record($int).n;
        dataclasses.replace(@record(1, $ints), n=$int).n; sum(@view); eval('@int + 1')""",
    "float": """$float $field $float; $float $field $float; $float $field $int; $int / $int;
        $int $ring $float; -$float; abs($float); abs($float) ** $plain; $float ** $small;
        $small ** -$positive; float($int); float($str); float(repr($float)); float($scalar);
        round($float, $small); min($float, $float); max($float, $float); divmod($float, $float)[1];
        math.sqrt($float); math.exp($float); math.log($float); math.log($int); math.log2($int);
        math.log10($float); math.log($float, $plain); math.log1p($float); math.sin($float);
        math.tanh($float); math.atanh($float); math.acos($float); math.sinh($float);
        math.atan2($float, $float); math.pow($float, $float); math.fmod($float, $float);
        math.copysign($float, $plain); math.ldexp($float, $small * 200); math.modf($float)[$index];
        math.frexp($float)[0]; math.fsum([$float, $float, $float]); math.ulp($float);
        math.nextafter($float, $float); math.remainder($float, $float); math.degrees($float);
        math.radians($float); math.fabs($int); $complex.real; $complex.imag; abs($complex);
        $float if $bool else $float; $vec.tolist()[$place]""",
    "complex": """$complex $ring $complex; $complex / $complex; $complex $ring $plain; -$complex;
        $small / $complex; $complex ** $small; complex($plain, $plain); $complex.conjugate()""",
    "bool": """$int $compare $int; $int $compare $int; $small $compare $int $compare $int;
        $float $compare $float; $int $compare $float; $str $compare $str; $ints $compare $ints;
        $tuple $compare $tuple; $set $compare $set; $dict == $dict; $complex == $float; not $bool;
        $bool and $bool; $bool or $bool; $bool $bits $bool; bool($ints); bool($str); bool($float);
        $small in $ints; $small not in $set; $key in $dict; $str in $str; $int in range(-5, 9, 2);
        $ints is $ints; $obj is not $obj; any($bool~x for x in $ints[:3]); all($ints);
        $str.startswith($str); $str.endswith(($str, 'a')); $str.isdigit(); $str.isalpha();
        $str.isspace(); $str.islower(); $str.isidentifier(); math.isnan($float);
        math.isfinite($float); math.isclose($float, $float); $float.is_integer();
        $set.isdisjoint($ints); $set.issubset($tuple); isinstance($any, (int, tuple));
        isinstance($any, float); isinstance(@thing, @cls); hasattr($obj, 'm'); bool(@thing);
        @thing $compare @thing; $small in @thing; bool($mask.any()); bool($scalar < $scalar);
        @record($small) $compare @record($small); @enum.A == $count; @flags.A in @flags($count);
        range($small) == range(0, $small); @enum($count) is @enum.B""",
    "str": """$str + $str[:9]; $str[:5] * $small; $str[$bound:$bound:$step]; $str[$index];
        str($int); str($float); repr($str[:9]); str($ints); str($tuple); str($dict); str($bool);
        hex($int); bin($small); chr($int % 300); $str.upper(); $str.lower(); $str.title();
        $str.capitalize(); $str.strip(); $str.lstrip($str); $str.rstrip($str); $str.zfill($small);
        $str.replace($str, $key); $str.replace('a', '', $small); $str.center($count + 4, '*');
        $str.ljust($small); $str.rjust(7, '.'); $str.removeprefix($str); $str.removesuffix($str);
        $key.join($strs); f'{@int:$int_spec}'; f'{@float:$float_spec}'; f'{@str:$str_spec}';
        f'{@int}{{}}{@str!r:>8}'; f'{@float:{$count + 5}.{$count}f}'; f'{@global=}  {@bool:5}';
        format($int, '$int_spec'); format($float, '$float_spec'); format($float, '$float_spec');
        '$int_percent' % $int; '$float_percent' % $float; '%s-%5s' % ($str[:9], $bool);
        '%(a)d' % $dict; '{} {:$int_spec}'.format($bool, $int); '{1}{0!r}{k}'.format(1, $key, k=2);
        @enum.B.name; str(@enum.A); repr(@pair($int, $int)); str(@thing); type($any).__name__;
        str($vec.dtype); min($strs, default='')""",
    "strs": """$str.split(); $str.split($str); $str.split(',', $small); $str.rsplit(None, $count);
        $str.rsplit($key); $str.splitlines(); list($str.partition($str)); list($str[:6]);
        list($str.rpartition($str)); sorted($dict); list($dict); sorted($str[:6], reverse=True)""",
    "ints": """$ints + $ints[:4]; $ints[:3] * $small; $ints[$bound:$bound:$step]; $ints.copy();
        [$int, $int]; [*$tuple[:4], $int]; list($tuple); list($set); sorted($set); list($stream);
        sorted($ints, key=$function, reverse=$bool); list(range($small, $small, $positive));
        [$int~x for x in $ints[:4]]; [x for x in $ints[:4] if $bool~x]; list($dict.values());
        [$int~y for x in range($count) for y in range(x)]; $nested[$index]; $nested[$index];
        $shelf[$key]; $obj.items; $obj.items; [y for x in $nested[:3] for y in x[:3]];
        $ivec.tolist(); copy.deepcopy($ints); @getter(); @getter(); @thing.held; list(@thing);
        @record($int).items; [m.value for m in @enum]; list(@view)""",
    "tuple": """$tuple + $tuple[:4]; $tuple[$bound:$bound:$step]; tuple($ints); ($int, $int);
        tuple($stream); divmod($int, $positive); $mat[:$bound].shape; tuple(@pair($int, $int))""",
    "nested": """[$ints, $ints]; [$ints, $ints]; $nested[::-1]; $nested[:3] + [$ints];
        copy.deepcopy($nested); copy.copy($nested); [[x] * 2 for x in $ints[:3]];
        list($shelf.values()); sorted($nested); [list(p) for p in zip($ints, $tuple)]""",
    "dict": """{$key: $int, $key: $int}; $dict | $dict; {**$dict, $key: $int}; dict($dict, b=$int);
        dict(zip('abc', $ints)); {k: $int~x for k, x in list($dict.items())}; $dict.copy();
        dict.fromkeys('ab', $int); collections.defaultdict(int, $dict)""",
    "shelf": "{'a': $ints, 'b': $ints, 'c': $ints}; $shelf.copy(); dict.fromkeys('abc', $ints)",
    "set": """$set $bits $set; $set - $set; set($ints); {x % 9 for x in $ints}; $set.union($ints);
        $set.intersection($tuple); $set.symmetric_difference($ints); $set.copy()""",
    "stream": """iter($tuple); itertools.islice(@ints, 9);
         ($int~x for x in $ints[:4]); map($function, $tuple);
        filter($function, $stream); reversed($ints); (i + x for i, x in enumerate($stream, 2));
        (x - y for x, y in zip($stream, $stream)); itertools.chain($stream, $tuple);
        (x - y for x, y in zip($tuple, $tuple, strict=True));
        itertools.islice($stream, $count); itertools.islice($stream, $count, $count, $positive);
        itertools.islice(itertools.count($int, $small), 3); itertools.accumulate($stream);
        itertools.islice(itertools.cycle($stream), 5); itertools.repeat($int, $small);
        itertools.takewhile($function, $stream); itertools.dropwhile($function, $stream);
        map(sum, itertools.product($tuple[:3], repeat=2)); map(sum, itertools.pairwise($stream));
        map(max, itertools.combinations($ints[:4], $positive)); itertools.compress($stream, $tuple);
        (p[0] for p in itertools.permutations($tuple[:3])); @generator($int); @generator($int);
        @generator($int);
        itertools.starmap(max, itertools.zip_longest($stream, $tuple, fillvalue=0))""",
    "function": """lambda x: $int~x; lambda x, y=$int: x - y; functools.partial(operator.add, $int);
        functools.partial(@flexible, k=$int); @thing.method; @flexible; @maker($int); @thing;
        functools.cache($function); functools.lru_cache(1)($function); @decorator($function);
        [lambda x: x + i for i in range(3)][0]""",
    "action": """lambda a: a.append($int); lambda a: a.extend($tuple[:2]); lambda a: $action(a);
        lambda a: @ints.append(len(a))""",
    "obj": """types.SimpleNamespace(n=$int, items=$ints); @cls($int, $ints); @thing; @thing;
        @record($int, $ints); copy.copy($obj); copy.deepcopy($obj)""",
    "iscalar": """$iscalar $ring $iscalar; $iscalar // $iscalar; $iscalar % $small; $itype($int);
        $iscalar $bits $iscalar; $iscalar << $count; $iscalar + $int; -$iscalar; ~$iscalar;
        abs($iscalar); $iscalar ** $count; $ivec[$place]; $ivec.max(); $mask.sum();
        $iscalar.astype($itype); $ivec.dot($ivec); $ivec.argmin(); $itype($iscalar)""",
    "scalar": """$scalar $field $scalar; $scalar $field $float; $iscalar / $iscalar; -$scalar;
        $iscalar $ring $scalar; $plain $field $iscalar; $ftype($scalar); $ftype($int); $vec[$place];
        $mat[$place, $place]; $vec.sum(); $mat.sum(); $vec.prod(); $vec.mean(); $ivec.mean();
        $vec.max() + 0; $mat.min() + 0; $mat.trace(); np.sqrt($scalar); round($scalar, $count);
        $vec.var(); $mat.std(); $long.sum(); $long[4100]; np.float64($scalar) $field $small""",
    "mask": """$vec $compare $vec; $ivec $compare $int; $vec $compare $plain; $ivec $compare $ivec;
        ~$mask; $mask $bits $mask; np.isnan($vec); np.isfinite($vec); $ivec.astype(bool);
        np.logical_or($ivec, $mask); ($mat > 0).all($axis); np.isin($ivec, $ivec[:2])""",
    "ivec": """$ivec $ring $ivec; $ivec // $ivec; $ivec % $ivec; $ivec $ring $small; $ivec + $int;
        $ivec $bits $ivec; $ivec >> $ivec; $ivec << $iscalar; $ivec ** $count; -$ivec; ~$ivec;
        abs($ivec); $ivec.astype($itype); $mask.astype($itype); $mask * $small; $ivec[::-1];
        np.where($mask, $ivec, $iscalar); np.maximum($ivec, $ivec); np.clip($ivec, 1, 50);
        np.sort($ivec); np.argsort($ivec, kind='stable'); np.roll($ivec, $small); np.sign($ivec);
        $ivec.cumsum(dtype=$itype); $mat.argmax($axis); np.square($ivec); np.fmod($ivec, $ivec);
        np.array([$small, 1, $count, 2], $itype); np.full_like($ivec, $small); $ivec[[3, 0, 0, 1]];
        np.clip(np.where(np.isnan(@vec), 1, np.float64(0.5)), 0, 100).astype($itype)""",
    "vec": """$vec $field $vec; $vec $field $vec; $vec $field $float; $scalar $field $vec; -$vec;
        $ivec / $ivec; $ivec $ring $plain; $vec $ring $ivec; $vec $ring $iscalar; abs($vec);
        $vec.astype($ftype); $ivec.astype($ftype); $vec ** 2; $vec ** -1; $vec ** 0.5;
        np.sqrt($vec); np.sqrt($ivec); np.floor($vec); np.rint($vec); np.round($vec, $small);
        np.sign($vec); np.where($mask, $vec, $plain); np.minimum($vec, $vec) + 0;
        np.fmod($vec, $vec);
        np.clip($vec, -1, $count) + 0; np.sort($vec) + 0; $vec.cumsum(); $vec.cumprod();
        $vec[::-1]; $vec[...]; $vec.view(); $vec.copy(); np.asarray($vec); np.array($vec);
        $vec.reshape(2, 2).ravel(); $vec.reshape(2, 2).T.ravel(); np.flip($vec); $vec.real;
        $vec.astype($ftype, copy=False); np.ascontiguousarray($vec); np.atleast_2d($vec)[0];
        np.expand_dims($vec, 0)[0]; $mat[$place]; $mat[:, $place]; $mat.ravel()[2:6];
        $mat.sum($axis); $mat.mean($axis); $mat.max($axis) + 0; $mat.prod($axis); np.diag($mat) + 0;
        $mat.flatten()[::4]; $mat[[0, 1, 2, 3], [1, 1, 0, -1]];
        np.concatenate([$vec[:1], $vec[1:]]);
        np.tile($vec[:2], 2); np.repeat($vec[2:], 2); np.pad($vec[1:3], 1);
        np.diff($mat.ravel()[:5]);
        np.arange($plain, 99, $positive * 0.3, dtype=$ftype)[:4]; np.polyval([$plain, 2, 1], $vec);
        np.linspace($plain, $count, 4, endpoint=$bool, dtype=$ftype); np.zeros_like($vec);
        np.deg2rad($vec); np.reciprocal($vec); np.nextafter($vec, 1); $long[4150:4154];
        np.interp(np.arange(4) * $plain, [0, 1, 2, 4], np.arange(4) * $plain)""",
    "mat": """$mat $field $mat; $mat $ring $vec; $vec[:, None] $ring $vec; $mat.T; $mat.T;
        $mat[::-1]; $mat[:, ::-1]; $mat.copy(); $mat.astype($ftype); np.outer($vec, $vec);
        np.triu($mat, $index); np.diag($vec); np.stack([$vec, $vec] * 2, $axis); np.rot90($mat);
        $mat.cumsum($axis); np.roll($mat, 1, $axis); np.asfortranarray($mat); np.fliplr($mat);
        $mat.reshape(2, 8).reshape(4, 4); np.moveaxis($mat, 0, 1); np.where($mask, $mat, 0);
        np.meshgrid($vec, $vec)[$index]; abs($mat); np.sort($mat, $axis) + 0""",
    "long": "$long $ring $long; $long * $plain; $long[::-1]; $long.astype($ftype); $long.copy()",
    "view": "@dict.values(); @dict.values()",
    # Values that no other form computes with.
    "any": """$int; $float; $complex; $bool; $str; $strs; $ints; $tuple; $dict; $set; $scalar;
        $iscalar; $vec; $ivec; $mask; $mat; None; range($small, 9)[$bound:$bound:$step];
        slice($bound, $bound); (-abs($plain)) ** $plain; $ivec.sum(); $ivec.prod(); $ivec.cumsum();
        $ivec.astype(np.uint64) $ring $ivec; $ivec.astype(np.uint64) $compare $ivec; $vec[$mask];
        $mat[$mask, 1:]; $mat[1:, None, ::2]; np.nonzero($ivec); np.unique($ivec); $mask + $mask;
        $vec + $complex; $vec.astype(np.complex64).conj(); np.array([$int, $float]);
        np.array($ints);
        np.array([$iscalar, $bool, $scalar]); $ivec.copy().view(np.uint8);
        np.arange($small, $small);
        np.searchsorted(np.sort($ivec), $count); $mat.sum((0, 1), keepdims=True); $mask ** 2;
        dataclasses.astuple(@record($int, $ints)); dataclasses.asdict(@record($int));
        @pair($int, $int)._asdict(); list(enumerate($str[:3])); sorted($dict.items());
        {1: 'a', 1.0: 'b', True: 'c', $float: 'd', ($small, 2): 'e'}; $dict.popitem()""",
    # NumPy leaves the last places of these to the machine.
    "near": """np.exp($vec); np.log($vec); np.sin($vec); np.tanh($scalar); np.arctan2($vec, $plain);
        np.hypot($vec, $vec); abs($vec) ** $plain; np.log1p($ivec); np.cbrt($vec); np.expm1($vec);
        math.hypot($float, $float); math.hypot($plain, $plain, $plain); cmath.sqrt($complex)""",
}

# What the evaluator cannot compute. Half of the programs use these too.
OPEN_ROUTES = """outside.same($same); $same if $unsure else $same; [$same, $same][$unsure];
    [$same][outside.same(0)]; [a for a in [$same] if outside.same(True)][0];
    outside.same(None) or $same; {'k': $same}[outside.same('k')]; collections.deque([$same])[0];
    itertools.tee([$same])[0].__next__(); [*outside.same([]), $same][0]"""
OPEN_LEAVES = {
    "unsure": "outside.same(True); outside.same(True); outside.same(False); 'NO SUCH' in os.environ"
}
OPEN_FORMS = {
    "int": """outside.same($small); outside.same($small); outside.call($function, $int);
        int(os.getenv('NO SUCH', '2')); $int if $unsure else $int; $unsure and $int or $int;
        outside.same(1) < 2 < $int or 0; len(collections.Counter($ints))""",
    "bool": "$unsure; $unsure; $unsure",
    "stream": "(x for x in $stream if $unsure); iter(range(outside.same($count)))",
    "vec": "np.split($vec, 1)[0]; np.nan_to_num($vec, copy=$bool); np.require($vec)",
}
