use super::*;
pub(super) fn read(_: &str, _: Option<Layout>, _: &mut Draft) -> Result<(), TableError> {
    Err(TableError::new("it is not an item list, a .cxt, .cex or FIMI file"))
}
