const LOT_SIZE: f64 = 0.001;

pub fn whole_lots(quantity: f64) -> i64 {
    (quantity / LOT_SIZE).floor() as i64
}

pub fn prop_whole_lots_are_kept(lots: u16) {
    assert_eq!(whole_lots(lots as f64 / 1000.0), lots as i64);
}
