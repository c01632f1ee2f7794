static TABLE: [f64; 4] = [0.1, -0.2, 0.3, 4.0];

fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, it| sum * x + it)
}

pub fn chains(x: f64, y: f64) -> f64 {
    let weighted: f64 = TABLE.iter().enumerate().skip(1).map(|(at, it)| it / (x + at as f64)).sum();
    let above = TABLE.iter().zip([x, y, x]).filter(|(a, b)| **a > *b).count();
    let largest = [x, y, 2.0].into_iter().max_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
    weighted * largest
        + above as f64
        + polynomial(y, &TABLE[1..])
        + (1..y as u8).map(f64::from).sum::<f64>()
}

pub fn windows(x: f64, y: f64) -> f64 {
    let mut items = [x, 0.5, y];
    items.sort_by(f64::total_cmp);
    for it in &mut items[1..] {
        *it *= 3.0;
    }
    items.map(|it| it - 0.1).windows(2).map(|pair| pair[1] - pair[0]).product()
}

pub fn vectors(x: f64, y: f64) -> f64 {
    let mut items = vec![x; 2];
    if y > 1.0 {
        items.push(y);
    }
    let halves: Vec<_> = items.iter().map(|it| it / 2.0).collect();
    polynomial(0.3, &halves) + halves.len() as f64
}

pub fn indexing(x: f64, y: f64) -> f64 {
    let mut grid = [[0.0; 2]; 3];
    grid[x as usize][1] = TABLE[y as usize];
    grid[2][1] + grid[0][1] * 2.0
}

pub fn slice_patterns(x: f64, y: f64) -> f64 {
    match &[x, y, 3.0][..] {
        [first, ..] if *first < 0.0 => *first,
        [_, rest @ ..] => polynomial(x, rest),
        [] => 0.0,
    }
}
