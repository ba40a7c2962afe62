//! How wide a named place is.

use crate::lexicon::is_among;

pub enum Extent {
    Town,
    State,
    Country,
    /// Too wide or too loose to contradict another place.
    Region,
}

/// How large a place is, and its usual name. Its words are joined by hyphens.
pub fn extent(place: &str) -> (Extent, &str) {
    const COUNTRIES: &str = "canada mexico brazil argentina chile peru colombia ireland france germany spain portugal \
        italy greece netherlands belgium switzerland austria poland sweden norway denmark finland russia ukraine turkey \
        egypt nigeria kenya south-africa india pakistan china japan korea south-korea vietnam thailand indonesia \
        philippines australia new-zealand israel iran";
    const STATES: &str = "alabama alaska arizona arkansas california colorado connecticut delaware florida georgia \
        hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota \
        mississippi missouri montana nebraska nevada new-hampshire new-jersey new-mexico north-carolina north-dakota \
        ohio oklahoma oregon pennsylvania rhode-island south-carolina south-dakota tennessee texas utah vermont \
        virginia washington west-virginia wisconsin wyoming ontario quebec alberta bavaria";
    const REGIONS: &str = "europe asia africa north-america south-america midwest south north east west east-coast \
        west-coast new-england pacific-northwest town home college school";
    match place {
        "us" | "usa" | "u-s" | "america" | "united-states" | "states" => (Extent::Country, "usa"),
        "uk" | "britain" | "united-kingdom" | "england" | "scotland" | "wales" => (Extent::Country, "uk"),
        "nyc" | "new-york-city" | "manhattan" | "brooklyn" => (Extent::Town, "new-york"),
        "la" => (Extent::Town, "los-angeles"),
        _ if is_among(COUNTRIES, place) => (Extent::Country, place),
        _ if is_among(STATES, place) => (Extent::State, place),
        _ if is_among(REGIONS, place) => (Extent::Region, place),
        _ => (Extent::Town, place),
    }
}
